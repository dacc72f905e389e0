"""Read a query as text that was pasted, in which a minus or a quotation mark is no operator."""

import re
from functools import cached_property
from itertools import chain

from search.query.filters import QUOTES
from search.query.grammar import Grammar
from search.query.lexer import MINUS
from search.query.parser import parse
from search.query.tree import Guess, Match, Node, Text, walk
from search.text.patterns import Pattern
from search.text.words import tokens

FEWEST_WORDS = 15
FEWEST_SIGNS = 3
LONG_SENTENCE = 6
"""So many words in a row are no coincidence."""
_FILTER = re.compile(rf"(?<![^\s(])-?([A-Za-z_]+):(?:[{QUOTES}][^{QUOTES}]*[{QUOTES}]|[^\s)])+")
_SPACED_FILTER = re.compile(r"\b([A-Za-z_]+): +")
_NEGATION = re.compile(rf"(?<![^\s(])(?:{MINUS.pattern}|-\d|NOT\s)")
_SIGN_OF_CODE = re.compile(r"(?<!\S)\S*?(?:\w[:/\\(=_.]\w|[<>\[\]{}]|\b0x|\):|,\sline\s)\S*")
_PARTICULAR = re.compile(r"(?:(?<=[:(])|(?<=line )|(?<=[+(] ))\d+\b|\b0x[\da-fA-F]+\b")
_AFTERTHOUGHT = re.compile(r"""(?:\s(?:-|NOT\s)\w+|\s-?"[\w' ]+"){1,8}\s*\Z""")


class Pasted:
    def __init__(self, typed: str, grammar: Grammar) -> None:
        def unless_field(found: re.Match[str]) -> str:
            return " " if grammar.field_named(found[1]) else found[0]

        self._typed, self._grammar = typed, grammar
        self.text = _FILTER.sub(unless_field, typed)
        """Without its filters. `state: closed`, with a space, is likelier to be from an error."""
        words = tuple(chain(*tokens(self.text)))
        self.is_code = (
            len(words) >= FEWEST_WORDS and len(_SIGN_OF_CODE.findall(self.text)) >= FEWEST_SIGNS
        )
        """Whether it looks like a trace or a log."""
        self.has_syntax = bool(_NEGATION.search(self.text)) or any(
            map(grammar.field_named, _SPACED_FILTER.findall(self.text))
        )
        is_sought = len(words) >= (2 if self.has_syntax else LONG_SENTENCE)
        self.phrase = Pattern(words, phrase=True) if is_sought else None
        """What a row needs, to have the text itself. None if that would mean little."""

    def filters(self) -> list[Node]:
        clauses = parse(_SPACED_FILTER.sub(r"\1 ", self._typed), self._grammar).clauses
        return [c for c in clauses if not any(isinstance(node, Text | Guess) for node in walk(c))]

    def afterthoughts(self) -> list[Node]:
        """The exclusions and phrases at its end, which were probably typed after the paste."""
        found = _AFTERTHOUGHT.search(self.text.rstrip()[-200:])
        clauses = parse(found[0], self._grammar).clauses if found else ()
        return [c for c in clauses if not isinstance(c, Text) or c.match is Match.QUOTED]

    @cached_property
    def words(self) -> list[str]:
        """In order, without the line numbers and addresses that differ between machines."""
        return list(chain(*tokens(_PARTICULAR.sub(" ", self.text))))

    def is_in(self, text: str) -> bool:
        """With its punctuation, which the index does not keep."""
        return bool(re.search(rf"(?<!\w){re.escape(_plain(self.text))}", _plain(text)))


def _plain(text: str) -> str:
    """Ticking a filter rewrites `NOT NULL` as `-NULL`."""
    return " ".join(text.split()).replace("NOT ", "-").casefold()

"""Read a query as text that was pasted, in which a minus or a quotation mark is no operator."""

import re
from contextlib import suppress
from functools import cached_property

from search.errors import QueryError
from search.query.filters import QUOTES
from search.query.grammar import NAME, Grammar
from search.query.lexer import MINUS
from search.query.parser import parse
from search.query.tree import Guess, Node, Paste, Query, Sort, Text, all_of, walk
from search.text.excerpt import MOST_BYTES, excerpt
from search.text.patterns import Pattern
from search.text.words import tokens, words_of

FEWEST_WORDS, FEWEST_WITH_A_PATH = 15, 8
FEWEST_SIGNS = 3
LONG_SENTENCE = 6
"""So many words in a row are no coincidence."""

# What people type is tidier than the parser demands, and than the look-alikes in code.
_FILTER = rf"""-?\(?-?{NAME}:(?:"[^"]*"|[^\s"(){{}}\[\];])+(?<!,)\)?"""
_FILTERS = re.compile(rf"(?<!\S)(?:NOT )?{_FILTER}(?: (?:OR|AND) {_FILTER})*(?!\S)")
_STRICT = r"""(?:-\w[\w-]*\*?|-"[^"]*"|"[^"/\\ ]+ [^"/\\]+")"""
_FORETHOUGHT = re.compile(rf"\s*(?:{_STRICT}\s+)+")
_AFTERTHOUGHT = re.compile(rf"(?:\s+(?:{_STRICT}|NOT \w+))+\Z")
_LONGEST_AFTERTHOUGHT = 200

_SPACED_FILTER = re.compile(rf"\b({NAME}): ")
_NEGATION = re.compile(rf"(?<![^\s(])(?:{MINUS.pattern}|-\d|NOT\s)")
_SIGN_OF_CODE = re.compile(r"(?<!\S)\S*?(?:\w[:/\\(=_.]\w|[<>\[\]{}]|\b0x|\):|,\sline\s)\S*")
_FULL_PATH = re.compile(r"(?<![\w./:])(?:/[\w.-]+){3}|\b[A-Z]:\\\w")
_PARTICULAR = re.compile(r"(?:(?<=[:(])|(?<=line )|(?<=[+(] ))\d+\b|\b0x[\da-fA-F]+\b")

_SYNTAX = re.compile(rf"[(){QUOTES}*\0]|(?<![^\s(){QUOTES}*\0])-(?!-)")
_OPERATOR = re.compile(r"\b(AND|OR|NOT)\b")
_FIELD = re.compile(rf"(?<!\S)({NAME}):(?!:|//)")


class Pasted:
    def __init__(self, typed: str, grammar: Grammar) -> None:
        self._grammar = grammar
        self._sort: list[Sort] = []
        self._group: str | None = None
        self._scope = ""
        self.filters: list[Node] = []
        """Not `state: closed`, with a space, which is likelier to be from an error."""
        self.filters_at_ends: list[Node] = []
        """Those that were probably typed. One such as `tag:View` may be part of a paste."""
        self.filter_texts: list[str] = []
        """All of them as they were typed, with any `sort:`, `group:` and `in:`."""
        self.text = _FILTERS.sub(self._unless_filter, typed)
        words = words_of(self.text)
        self.is_code = _is_code(self.text, len(words))
        """Whether it looks like a trace or a log."""
        self.has_syntax = bool(_NEGATION.search(self.text)) or any(
            map(grammar.field_named, _SPACED_FILTER.findall(self.text))
        )
        first, *others = _PARTICULAR.split(self.text)
        self.is_printed = self.is_code or self.has_syntax or bool(others)
        """Whether a program may have printed it, so that even its own item need not match it."""
        if others and not (self.is_code or self.has_syntax):
            words = max(map(words_of, (first, *others)), key=len)
        is_sought = len(words) >= (2 if self.has_syntax else LONG_SENTENCE)
        self.phrase = Pattern(words, phrase=True) if is_sought else None
        """What a row needs, to have the text itself. None if that would mean little."""

    def ends(self) -> tuple[str, str]:
        """The exclusions and phrases before and after it, which are probably no part of a paste."""
        before = _FORETHOUGHT.match(self.text)
        after = _AFTERTHOUGHT.search(self.text.rstrip()[-_LONGEST_AFTERTHOUGHT:])
        return before[0] if before else "", after[0] if after else ""

    def typed_around(self) -> tuple[Node, ...]:
        clauses = parse("".join(self.ends()) + " ", self._grammar).clauses
        return tuple(
            each for each in clauses if not (isinstance(each, Text) and each.text[0] == "-")
        )

    def as_plain_words(self) -> Query:
        """For a paste that is no query, as with `type:'button'` in it."""
        words = parse(self._scope + as_plain_text(self.text), self._grammar).clauses
        paste = Paste(self._scope + self.text.lstrip(), words)
        return Query(all_of([*self.filters, *words]), tuple(self._sort), self._group, paste=paste)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The telling ones, in order, without the numbers that differ between machines."""
        text = excerpt(self.text) if len(self.text) > MOST_BYTES else self.text
        return words_of(_PARTICULAR.sub(" ", text))

    def is_in(self, text: str) -> bool:
        """With its punctuation, which the index does not keep."""
        return bool(re.search(rf"(?<!\w){re.escape(_plain(self.text))}", _plain(text)))

    def _unless_filter(self, found: re.Match[str]) -> str:
        with suppress(QueryError):
            query = parse(f"{found[0]} ", self._grammar)
            if not any(isinstance(node, Text | Guess) for node in walk(query.root)):
                self.filters += query.clauses
                self.filter_texts.append(found[0])
                sides = found.string[: found.start()], found.string[found.end() :]
                if any(
                    not _FILTERS.sub("", side[:_LONGEST_AFTERTHOUGHT]).strip() for side in sides
                ):
                    self.filters_at_ends += query.clauses
                self._sort += query.sort
                self._group = query.group or self._group
                self._scope += f"{found[0]} " if found[0].lower().startswith("in:") else ""
                return " "
        return found[0]


def as_plain_text(text: str) -> str:
    """The same words with no operator or filter among them, as for a pasted error message."""
    text = _OPERATOR.sub(lambda found: found[0].lower(), _SYNTAX.sub(" ", text))
    words = _FIELD.sub(r"\1 ", text).split()
    return "".join(f"{word.lstrip('-')} " for word in words if tokens(word))


def _is_code(text: str, words: int) -> bool:
    if words >= FEWEST_WITH_A_PATH and _FULL_PATH.search(text):
        return True
    return words >= FEWEST_WORDS and len(_SIGN_OF_CODE.findall(text)) >= FEWEST_SIGNS


def _plain(text: str) -> str:
    """Ticking a filter rewrites `NOT NULL` as `-NULL`."""
    return " ".join(text.split()).replace("NOT ", "-").casefold()

"""Cut query text into operators, words and filters. Whatever is not clearly syntax is text."""

import re
from collections.abc import Iterator
from enum import Enum

from search.errors import QueryError
from search.query.filters import QUOTES, FilterReader, Grouping, Order, Scope, scan_values
from search.query.grammar import NAME, Grammar
from search.query.tree import Guess, Match, Node, Text
from search.text.words import tokens


class Symbol(Enum):
    AND = "AND"
    OR = "OR"
    NOT = "NOT"
    OPEN = "("
    CLOSE = ")"
    NOISE = "punctuation with no word in it"


Lexeme = Symbol | Node | Scope | Order | Grouping

# The minus is text in `--force`, `->`, `-=`, `-[Cart reload]` and a negative number.
MINUS = re.compile(r"-(?![\s>=\[-]|(?:\d+(?:\.\d+)?|0x[\da-fA-F]+)[^\w\s]*(?!\S))")
_START = re.compile(
    rf"""\s*(?:
        (?P<symbol>[()]|(?:AND|OR|NOT)(?=[\s(){QUOTES}]|\Z))
      | (?P<minus>{MINUS.pattern})
      | [{QUOTES}](?P<quoted>[^{QUOTES}]*)(?P<closed>[{QUOTES}]?)(?P<star>\*?)
      | (?P<word>(?:(?P<name>{NAME}):(?!:))?\S*)
    )""",
    re.VERBOSE,
)
_SPACED_VALUE = re.compile(r" +(?=[^\s()])")


class Lexer:
    def __init__(self, text: str, grammar: Grammar) -> None:
        self._text = text
        self._grammar = grammar
        self._filters = FilterReader(text, grammar)
        self._position = 0

    def __iter__(self) -> Iterator[Lexeme]:
        end = len(self._text.rstrip())
        while self._position < end and (found := _START.match(self._text, self._position)):
            self._position = found.end()
            if found["symbol"]:
                yield Symbol(found["symbol"])
            elif found["minus"]:
                yield Symbol.NOT
            elif found["quoted"] is not None:
                yield from self._quoted(found)
            elif found["name"] and (field := self._grammar.field_named(found["name"])):
                yield from self._filter(field, found["name"], found.end("name") + 1)
            else:
                yield self._word(found.start("word"), found["word"])

    def _quoted(self, found: re.Match[str]) -> Iterator[Lexeme]:
        text = found["quoted"]
        if tokens(text):
            growing = found["star"] or not (found["closed"] or text[-1].isspace())
            yield Text(text.strip(), Match.QUOTING if growing else Match.QUOTED)
        elif text.strip():
            yield Symbol.NOISE

    def _word(self, start: int, word: str) -> Text | Symbol:
        # The brackets of `close()` belong to the word; any more close a group.
        if ")" in word:
            depth = 0
            for length, character in enumerate(word):
                depth += (character == "(") - (character == ")")
                if depth < 0:
                    word = word[:length]
                    break
        self._position = start + len(word)
        if not tokens(word):
            return Symbol.NOISE
        if word.endswith("*"):
            return Text(word.rstrip("*"), Match.PREFIX)
        return Text(word, Match.TYPING if self._position == len(self._text) else Match.WORD)

    def _filter(self, field: str, name: str, position: int) -> Iterator[Lexeme]:
        if space := _SPACED_VALUE.match(self._text, position):
            self._position = position
            yield self._spaced_filter(field, name, space.end())
            return
        values, self._position = scan_values(self._text, position)
        meaning = self._filters.read(field, values)
        if meaning is not None:
            yield meaning

    def _spaced_filter(self, field: str, name: str, position: int) -> Lexeme:
        """`status: open` is a filter, but `status: 500` comes from an error message."""
        values, end = scan_values(self._text, position)
        if field in self._grammar.derived:
            return Text(name)
        if field in self._grammar.lookups and not self._grammar.choices(field):
            found = _START.match(self._text, position)
            if found and found["word"] and not found["name"]:
                before = self._position
                word = self._word(position, found["word"])
                if isinstance(word, Text) and name.lower() == field:
                    return Guess(field, word)
                self._position = before
            return Text(name)
        try:
            meaning = self._filters.read(field, [v._replace(unfinished=False) for v in values])
        except QueryError:
            meaning = None
        if meaning is None or not values:
            return Text(name)
        self._position = end
        return meaning

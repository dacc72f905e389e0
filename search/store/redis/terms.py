"""The name of every set in an index. A term is a Redis key without its generation's prefix.

f:                  every row
f:status:open       the rows with a value of a lookup
f:label             the rows with no value
w:crash             the rows with a word, or with a run of a word's parts
w~crash             those with another word that has this stem: crashes, crashed
w~de:rechnung       those with any German word that has this stem
w~:de               those with any German word
*w:cr               those with any word that starts so, where the layout keeps that ready
W:crash, W~crash, *W:cr     the same, in the title
"""

from search.text.patterns import Pattern
from search.text.stems import stem

EVERYTHING = "f:"
WORD = "w:"
STEM = "w~"
"""Stems come after words in alphabetical order."""
LANGUAGE = STEM + ":"
LONGEST = 64
"""Longer words are cut, so only a segment can tell whether a row has one."""

Wanted = tuple[str, bool]
"""A term, and whether every term that starts with it will do."""


def lookup(field: str, value: str | None) -> str:
    return f"f:{field}" if value is None else f"f:{field}:{value.casefold()}"


def word(text: str) -> str:
    return WORD + text[:LONGEST]


def in_title(term: str) -> str:
    return term[0].upper() + term[1:]


def is_in_title(term: str) -> bool:
    return term.removeprefix("*")[0].isupper()


def as_word(term: str) -> str:
    return term[0] + WORD[1] + term[2:]


def is_filed(term: str) -> bool:
    """Whether it is a word or a stem, and so listed in a bucket. read.lua has the same rule."""
    return term[0] in "wW"


def prefix(term: str) -> str:
    return f"*{term}"


def contents(term: str) -> Wanted:
    """What puts a row in this set."""
    return term.removeprefix("*"), term.startswith("*")


def decide(pattern: Pattern) -> bool:
    """Whether terms alone say which rows have it. Otherwise it takes the words' positions."""
    return len(pattern.words) == 1 and len(pattern.words[0]) < LONGEST


def of_word(pattern: Pattern) -> list[Wanted]:
    """What a pattern of one word accepts."""
    [text] = pattern.words
    own = [(word(text), pattern.prefix and len(text) < LONGEST)]
    foreign = [(STEM + each, False) for each in pattern.stems]
    if not (pattern.stemmed and text.isalpha()):
        return own + foreign
    root = stem(text)
    found = [*own, (STEM + root, False)] if pattern.prefix else [(STEM + root, False)]
    if stem(root) == root and not (pattern.prefix and root == text):
        found.append((word(root), False))
    return found + foreign

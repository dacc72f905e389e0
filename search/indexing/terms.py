"""The name of every set in an index. A term is a Redis key without its installation's prefix.

    F:                  every row
    F:status:open       a value of a broad lookup: always a bitmap
    f:label:ios         a value of any other lookup
    f:label             the rows with no value
    w1:crash            a word, or a run of its parts;  t1:crash  the same, in the title
    w2:ti.ui            a token of two words, whose lead, `ti`, is common
    ~w1:crash           other words with this stem: crashes, crashed
    *w1:cr              all the words with this prefix, where they are too many to gather
    "in the             a common phrase
    #40507              one bucket of all the other pairs of words
    @2:~w1:crash        the part of a large set that is due to the index's third text

Terms that start with w or t are also listed in the vocabulary, to be found by prefix.
"""

from collections.abc import Iterator, Sequence

from search.documents import Row
from search.schema import Index

EVERYTHING = "F:"
WORD = "w1:"
LONGEST = 64
"""Longer words are cut, so a query for one has to check the texts."""


def lookup(index: Index, field: str, value: str | None) -> str:
    kind = "F" if field in index.broad else "f"
    return f"{kind}:{field}" if value is None else f"{kind}:{field}:{value.casefold()}"


def lookup_terms(index: Index, row: Row) -> Iterator[str]:
    yield EVERYTHING
    for field, values in zip(index.lookups, row.values, strict=True):
        for value in values or (None,):
            yield lookup(index, field, value)


def token(words: Sequence[str]) -> str:
    return f"w{len(words)}:{'.'.join(words)[:LONGEST]}"


def in_title(term: str) -> str:
    return f"t{term[1:]}"


def in_text(place: int, term: str) -> str:
    return f"@{place}:{term}"


def inflections(term: str) -> str:
    return f"~{term}"


def prefix(term: str) -> str:
    return f"*{term}"


def phrase(text: str) -> str:
    return f'"{text}'


def bucket(number: int) -> str:
    return f"#{number}"


def is_listed(term: str) -> bool:
    return term[0] in "wt"


def is_of_any_text(term: str) -> bool:
    """As opposed to a lookup, the title, or a bucket."""
    return term.startswith(("w", "~w", "*w", '"'))


def last_word_start(term: str) -> int:
    return max(term.rfind("."), term.find(":")) + 1

"""The words of an index, laid out so that NumPy can pick the few that resemble a typed one.

Sizes here count every row, seen by the viewer or not, and may lag by up to half. So they only
decide which words are worth asking Redis about.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from metaphone import doublemetaphone
from more_itertools import sliced
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from search.arrays import Integers
from search.text.words import is_alphabetic

LONGEST = 30
FIRST = 4
"""How many of a word's letters count as its first."""
LAG = 2
"""A word has fewer rows than this many times its size."""
_COLUMNS = (
    *("sizes", "ends", "lengths", "letters", "first_letters", "heads", "sounds", "other_sounds"),
)


@lru_cache(maxsize=1 << 14)
def sounds(word: str) -> tuple[str, ...]:
    """A word's Double Metaphone codes. It garbles anything but ASCII letters."""
    if not (word.isascii() and word.isalpha()):
        return ()
    return tuple(code for code in dict.fromkeys(doublemetaphone(word)) if code)


def is_spelt(word: str) -> bool:
    return 2 <= len(word) <= LONGEST and is_alphabetic(word)


class Nearby(NamedTuple):
    words: list[str]
    compared: int
    """How many letters of each were compared with the typed word."""
    most_rows: Integers
    edits: Integers
    strays: NDArray[np.uint8]
    """How many of the typed word's distinct letters each one lacks."""


class Lexicon:
    """Words in ascending order of size, then those that have appeared or doubled since."""

    def __init__(self, text: str, columns: Mapping[str, NDArray[Any]]) -> None:
        self._text = text
        """The words, with spaces between them. A list of them would be slow to load."""
        self._columns = columns
        self._sorted_sizes = columns["sizes"]
        self._newer: dict[str, int] = {}

    @classmethod
    def of(cls, sizes: Mapping[str, int]) -> Lexicon:
        words = sorted(filter(is_spelt, sizes), key=sizes.__getitem__)
        return cls(" ".join(words), _describe(words, sizes))

    @classmethod
    def load(cls, arrays: Mapping[str, NDArray[Any]]) -> Lexicon:
        text = arrays["words"].tobytes().decode()
        return cls(text, {name: arrays[f"word_{name}"] for name in _COLUMNS})

    def arrays(self) -> dict[str, NDArray[Any]]:
        columns = self._with_rows(0)[1]
        order = columns["sizes"].argsort(kind="stable")
        words = np.frombuffer(self._text.encode(), np.uint8)
        return {"words": words} | {f"word_{name}": each[order] for name, each in columns.items()}

    def add(self, sizes: Mapping[str, int]) -> None:
        self._newer.update((word, size) for word, size in sizes.items() if is_spelt(word))

    def extend(self, others: Sequence[Lexicon]) -> None:
        for other in others:
            new = {**other._columns, "ends": other._columns["ends"] + len(self._text) + 1}
            self._columns = {name: np.append(old, new[name]) for name, old in self._columns.items()}
            self._text += f" {other._text}"

    def starting_with(self, prefix: str) -> Iterator[tuple[str, int]]:
        """The longer words, each with a bound that its rows are below. The highest comes first."""
        columns = self._with_rows(0)[1]
        head = prefix.encode()[:8]
        low, high = (np.uint64(int.from_bytes(head.ljust(8, end))) for end in (b"\0", b"\xff"))
        places = np.flatnonzero((columns["heads"] >= low) & (columns["heads"] <= high))
        places = places.take(columns["sizes"].take(places).argsort()[::-1])
        for some in sliced(places, 32):  # Most callers stop after a few.
            sizes = columns["sizes"].take(some).tolist()
            for word, size in zip(self._words(some), sizes, strict=True):
                if word.startswith(prefix) and word != prefix:
                    yield word, size * LAG

    def near(self, word: str, edits: int, rows: int) -> Nearby:
        """Words that may have so many rows, and sound like this one or are few edits from it."""
        start, columns = self._with_rows(rows)
        close = np.bitwise_count(columns["letters"] ^ _letters(word)) <= edits + 1
        close &= columns["lengths"] - np.uint8(max(len(word) - edits, 0)) <= 2 * edits
        alike = np.zeros(len(close), bool)
        for code, name in product(sounds(word), ("sounds", "other_sounds")):
            alike |= columns[name] == _number(code)
        places = (close | alike).nonzero()[0]
        away = _edits(word, self._words(start + places))
        chosen = (away > 0) & ((away <= edits) | alike.take(places))
        return self._nearby(word, start + places[chosen], away[chosen], LONGEST)

    def near_start(self, word: str, rows: int) -> Iterator[Nearby]:
        """Words that may have so many rows, and that start one edit from this one."""
        start, columns = self._with_rows(rows)
        places = (np.bitwise_count(_letters(word) & ~columns["letters"]) <= 1).nonzero()[0]
        first = columns["first_letters"].take(places)
        close = np.bitwise_count(first & ~_letters(word[: FIRST + 1])) <= 1
        close &= np.bitwise_count(_letters(word[: FIRST - 1]) & ~first) <= 1
        close &= columns["lengths"].take(places) > len(word)
        places = start + places[close]
        # With no edit the word is matched already. A shift by one letter can look like two.
        away = _edits(word, self._words(places, len(word)))
        places = places[(away > 0) & (away <= 2)]
        for length in range(len(word) - 1, len(word) + 2):
            away = _edits(word, self._words(places, length))
            yield self._nearby(word, places[away == 1], away[away == 1], length)

    def _with_rows(self, rows: int) -> tuple[int, dict[str, NDArray[Any]]]:
        if self._newer:
            self.extend([Lexicon.of(self._newer)])
            self._newer = {}
        start = int(self._sorted_sizes.searchsorted(np.int32(rows // LAG), "right"))
        return start, {name: column[start:] for name, column in self._columns.items()}

    def _nearby(self, word: str, places: Integers, edits: Integers, length: int) -> Nearby:
        strays = np.bitwise_count(_letters(word) & ~self._columns["letters"].take(places))
        most_rows = self._columns["sizes"].take(places) * LAG
        return Nearby(self._words(places), length, most_rows, edits, strays)

    def _words(self, places: Integers, length: int = LONGEST) -> list[str]:
        lengths = self._columns["lengths"].take(places)
        starts = self._columns["ends"].take(places) - lengths
        ends = starts + np.minimum(lengths, length)
        return [self._text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


def _edits(word: str, others: list[str]) -> Integers:
    return process.cdist([word], others, scorer=OSA.distance, dtype=np.int64)[0]


def _describe(words: list[str], sizes: Mapping[str, int]) -> dict[str, NDArray[Any]]:
    codes = np.zeros((2, len(words)), np.uint32)
    for place, word in enumerate(words):
        for which, code in enumerate(sounds.__wrapped__(word)):
            codes[which, place] = _number(code)
    heads = np.array([word.encode() for word in words], "S8")
    lengths = np.array(list(map(len, words)), np.uint8)
    return {
        "ends": np.cumsum(lengths + 1, dtype=np.int32) - 1,
        "sizes": np.array([sizes[word] for word in words], np.int32),
        "lengths": lengths,
        "letters": _letters_of_each(words),
        "first_letters": _letters_of_each(words, FIRST),
        "heads": heads.view(">u8").astype(np.uint64),
        "sounds": codes[0],
        "other_sounds": codes[1],
    }


def _letters(word: str) -> np.uint32:
    """One bit for each letter that it has."""
    return np.uint32(sum({1 << (ord(letter) & 31) for letter in word}))


def _letters_of_each(words: list[str], first: int = LONGEST) -> NDArray[np.uint32]:
    points = np.array(words, f"U{first}").view(np.uint32).reshape(len(words), first)
    return np.bitwise_or.reduce((points > 0).astype(np.uint32) << (points & 31), axis=1)


def _number(code: str) -> int:
    return crc32(code.encode())

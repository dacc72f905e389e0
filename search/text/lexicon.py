"""The words of an index, laid out so that NumPy can pick the few that resemble a typed one.

Sizes here count every row, seen by the viewer or not, and may lag by up to half. So they only
decide which words are worth asking Redis about.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from metaphone import doublemetaphone
from numpy.typing import NDArray

LONGEST = 30
MOST_SOUNDED = 15_000
"""Metaphone is slow, so only this many of the commonest words can be found by sound alone."""
_COLUMNS = ("sizes", "lengths", "letters", "first_letters", "heads", "sounds", "other_sounds")


@lru_cache(maxsize=1 << 14)
def sounds(word: str) -> tuple[str, ...]:
    """A word's Double Metaphone codes. It garbles anything but ASCII letters."""
    if not (word.isascii() and word.isalpha()):
        return ()
    return tuple(code for code in dict.fromkeys(doublemetaphone(word)) if code)


def is_spelt(word: str) -> bool:
    return 2 <= len(word) <= LONGEST and word.isalpha()


class Lexicon:
    """Words in ascending order of size, then those that have appeared or doubled since."""

    def __init__(self, words: list[str], columns: Mapping[str, NDArray[Any]]) -> None:
        self._words = words
        self._columns = dict(columns)
        self._sorted_sizes = columns["sizes"]
        self._newer: dict[str, int] = {}

    @classmethod
    def of(cls, sizes: Mapping[str, int]) -> Lexicon:
        words = sorted(filter(is_spelt, sizes), key=sizes.__getitem__)
        return cls(words, _describe(words, sizes))

    @classmethod
    def load(cls, arrays: Mapping[str, NDArray[Any]]) -> Lexicon:
        words = arrays["words"].tobytes().decode().split()
        return cls(words, {name: arrays[f"word_{name}"] for name in _COLUMNS})

    def arrays(self) -> dict[str, NDArray[Any]]:
        words = np.frombuffer(" ".join(self._words).encode(), np.uint8)
        return {"words": words} | {f"word_{name}": each for name, each in self._columns.items()}

    def add(self, sizes: Mapping[str, int]) -> None:
        self._newer.update((word, size) for word, size in sizes.items() if is_spelt(word))

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The commonest first."""
        columns = self._from_size(0)[1]
        head = prefix.encode()[:8]
        low, high = (int.from_bytes(head.ljust(8, pad)) for pad in (b"\0", b"\xff"))
        places = np.flatnonzero(columns["heads"] - np.uint64(low) <= high - low)
        places = places[columns["sizes"][places].argsort(kind="stable")[: -8 * limit : -1]]
        words = dict.fromkeys(self._words[place] for place in places.tolist())
        return [word for word in words if word.startswith(prefix)][:limit]

    def near(self, word: str, edits: int, size: int) -> dict[str, int]:
        """Words of about this size or more: all within so many edits, and some that are not."""
        start, columns = self._from_size(size)
        own, letters = _letters([word])[0], columns["letters"]
        close = np.bitwise_count(letters ^ own) <= edits + 1
        close &= columns["lengths"] - np.uint8(max(len(word) - edits, 0)) <= 2 * edits
        for code in map(_number, sounds(word)):
            close |= (columns["sounds"] == code) | (columns["other_sounds"] == code)
        return self._picked(start, close)

    def near_start(self, word: str, size: int) -> dict[str, int]:
        """Words of about this size or more, whose beginning may be one edit from this one."""
        start, columns = self._from_size(size)
        own = _letters([word])[0]
        close = np.bitwise_count(own & ~columns["letters"]) <= 1
        close &= np.bitwise_count(columns["first_letters"] & ~own) <= 1
        close &= columns["lengths"] > len(word)
        return self._picked(start, close)

    def _from_size(self, size: int) -> tuple[int, dict[str, NDArray[Any]]]:
        if self._newer:
            added = _describe(list(self._newer), self._newer)
            self._columns = {n: np.append(self._columns[n], added[n]) for n in _COLUMNS}
            self._words += self._newer
            self._newer = {}
        start = int(self._sorted_sizes.searchsorted(np.int32(size // 2)))
        return start, {name: column[start:] for name, column in self._columns.items()}

    def _picked(self, start: int, chosen: NDArray[np.bool_]) -> dict[str, int]:
        places = np.flatnonzero(chosen) + start
        words = map(self._words.__getitem__, places.tolist())
        return dict(zip(words, self._columns["sizes"][places].tolist(), strict=True))


def _describe(words: list[str], sizes: Mapping[str, int]) -> dict[str, NDArray[Any]]:
    codes = np.zeros((2, len(words)), np.uint32)
    for place in range(max(len(words) - MOST_SOUNDED, 0), len(words)):
        for which, code in enumerate(sounds.__wrapped__(words[place])):
            codes[which, place] = _number(code)
    heads = np.array([word.encode() for word in words], "S8")
    return {
        "sizes": np.array([sizes[word] for word in words], np.int32),
        "lengths": np.array(list(map(len, words)), np.uint8),
        "letters": _letters(words),
        "first_letters": _letters(words, 4),
        "heads": heads.view(">u8").astype(np.uint64),
        "sounds": codes[0],
        "other_sounds": codes[1],
    }


def _letters(words: list[str], first: int = LONGEST) -> NDArray[np.uint32]:
    """For each word, one bit for each letter that it has."""
    points = np.array(words, f"U{first}").view(np.uint32).reshape(len(words), first)
    return np.bitwise_or.reduce((points > 0).astype(np.uint32) << (points & 31), axis=1)


def _number(code: str) -> int:
    return crc32(code.encode())

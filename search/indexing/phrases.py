"""Which sets record that words stand next to each other.

A common phrase has a set of its own. Each other pair of words falls into one of 262,144 buckets,
which narrow a phrase down to few enough texts to read. Words are handled as 64-bit hashes.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from search.indexing import terms
from search.text.words import FIELD_BREAK, VALUE_BREAK, tidy

Stream = NDArray[np.uint64]
"""The words of some texts in order, with 0 wherever a phrase must stop."""

BUCKETS = 1 << 18
BREAK = bytes(8)
_BREAKS = (VALUE_BREAK.strip().encode(), FIELD_BREAK.strip().encode())
_LETTER = np.uint64(0xFF)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def code(word: str) -> int:
    """A half-typed word shares its lowest byte with the whole one, and then its highest bits."""
    first = ord(word[0]) % 255 + 1
    return _start_bits(word[:3]) << 60 | xxh3_64_intdigest(word.encode()) >> 12 << 8 | first


@lru_cache(maxsize=1 << 16)
def _start_bits(start: str) -> int:
    """Two for the second letter, and two for the third."""
    return xxh3_64_intdigest(start[:2].encode()) % 4 << 2 | xxh3_64_intdigest(start.encode()) % 4


def words_of(chunk: bytes) -> list[str]:
    return tidy(chunk).decode().lower().replace(".", " ").split()


@lru_cache(maxsize=1 << 14)
def chunk_codes(chunk: bytes) -> bytes:
    if chunk in _BREAKS:
        return BREAK
    return b"".join([code(word).to_bytes(8, "little") for word in words_of(chunk)])


def as_stream(codes: bytes) -> Stream:
    return np.frombuffer(codes + BREAK, "<u8")


def extend(phrases: Stream, words: Stream) -> Stream:
    """The hash of each phrase with one more word."""
    return phrases * _MIX + words


def buckets(first: Stream, second: Stream) -> NDArray[np.int64]:
    """Pairs that agree up to the second word's first letter share a run of 64 buckets."""
    run = extend(first, second & _LETTER) * _MIX >> 52
    return (run << 6 | second >> 58).astype(np.int64)


def same_start(bucket: int, letters: int) -> range:
    """The buckets of all the pairs that agree with this one's up to so many letters."""
    width = 64 >> 2 * (min(letters, 3) - 1)
    return range(first := bucket - bucket % width, first + width)


class Phrases:
    def __init__(self, common: Iterable[str]) -> None:
        self.common = sorted(common)
        self._known = frozenset(self.common)
        hashes = np.zeros(len(self.common), np.uint64)
        split = [phrase.split() for phrase in self.common]
        for place in range(max(map(len, split), default=0)):
            longer = np.array([len(words) > place for words in split])
            hashes[longer] = extend(hashes[longer], _codes(w[place] for w in split if w[place:]))
        self._order = hashes.argsort()
        self._hashes = np.append(hashes[self._order], ~np.uint64(0))

    def __len__(self) -> int:
        """How many sets there can be."""
        return BUCKETS + len(self.common)

    def __contains__(self, phrase: str) -> bool:
        return phrase in self._known

    def starting_with(self, text: str) -> list[str]:
        """The common phrases that `text` becomes when its last word is finished."""
        found = self.common[
            bisect_left(self.common, text) : bisect_left(self.common, f"{text}\U0010ffff")
        ]
        return [phrase for phrase in found if " " not in phrase[len(text) :]]

    def find(self, stream: Stream) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Positions in the stream, and at each the number of a set that its text belongs in."""
        ends = np.flatnonzero((stream[:-1] != 0) & (stream[1:] != 0)) + 1
        hashes = stream[ends - 1]
        found: list[tuple[NDArray[np.int64], NDArray[np.int64]]] = []
        while not found or len(ends):
            longer = extend(hashes, stream[ends])
            places = self._hashes.searchsorted(longer)
            common = self._hashes[places] == longer
            if not found:
                rare = ends[~common]
                found.append((rare, buckets(stream[rare - 1], stream[rare])))
            found.append((ends[common], BUCKETS + self._order[places[common]]))
            common &= stream[ends + 1] != 0
            ends, hashes = ends[common] + 1, longer[common]
        positions, numbers = zip(*found, strict=True)
        return np.concatenate(positions), np.concatenate(numbers)

    def term(self, number: int) -> str:
        if number < BUCKETS:
            return terms.bucket(number)
        return terms.phrase(self.common[number - BUCKETS])


def bucket_numbers(words: Sequence[str]) -> list[int]:
    codes = _codes(words)
    return buckets(codes[:-1], codes[1:]).tolist()


def _codes(words: Iterable[str]) -> Stream:
    return np.array([code(word) for word in words], np.uint64)

"""Which of a request's ranks each match is in. read.lua answers in one of two forms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.arrays import Floats, Integers, from_text
from search.errors import IndexLost
from search.store.redis.connection import ask

Answer = bytes | list[list[bytes]]
"""For a few matches, a byte for each in each set. For more, each set as the parts of a union:
some numbers, a bitmap, and then the keys of any number of other bitmaps."""
MANY_A_BYTE = 2
"""With so many matches for each byte of a bitmap, it is quicker to add up every row."""


class Ranks(NamedTuple):
    bitmaps: NDArray[np.uint8]
    """A row for each rank."""
    bits: Integers
    """Which bit of those stands for each match."""

    @classmethod
    def of(cls, matches: Integers, answer: Answer, count: int) -> Ranks:
        if isinstance(answer, list):
            return cls(_unions(answer, int(matches.max()) // 8 + 1), matches)
        flags = np.frombuffer(answer, np.uint8).reshape(count, len(matches))
        return cls(np.packbits(flags, axis=1), np.arange(len(matches)))

    def scores(self, weights: Sequence[int]) -> Floats:
        """For each match, the sum of the weights of the ranks that it is in."""
        bitmaps, bits = self
        if len(bits) <= max(MANY_A_BYTE * bitmaps.shape[1], 1_000):
            found = bitmaps.take(bits >> 3, axis=1) << (bits & 7).astype(np.uint8) >> 7
            return np.einsum("r,rm->m", np.array(weights, float), found)
        sums = np.zeros(8 * bitmaps.shape[1], np.min_scalar_type(sum(weights)))
        for bitmap, weight in zip(bitmaps, np.array(weights, sums.dtype), strict=True):
            sums += np.unpackbits(bitmap) * weight
        return sums.take(bits).astype(float)


def _unions(answer: list[list[bytes]], length: int) -> NDArray[np.uint8]:
    # These may be some writes ahead of the matches, which can only move the rows written.
    keys = list({key for _, _, *keys in answer for key in keys})
    stored = dict(zip(keys, ask("MGET", *keys), strict=True)) if keys else {}
    if None in stored.values():  # As when a rebuild has just replaced them.
        raise IndexLost
    unions = np.zeros((len(answer), length), np.uint8)
    for union, (numbers, bitmap, *keys) in zip(unions, answer, strict=True):
        if numbers:
            listed = np.zeros(8 * length + 1, bool)  # One is spare, for rows past every match.
            listed.put(from_text(numbers), True, mode="clip")
            union[:] = np.packbits(listed[:-1])
        for each in filter(None, [bitmap, *map(stored.__getitem__, keys)]):
            union |= np.frombuffer(each.ljust(length, b"\0"), np.uint8, length)
    return unions

"""Add up, for each match, the weights of the ranking sets that it is in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from search.arrays import Floats, Integers, from_text
from search.errors import IndexLost
from search.store.redis.connection import ask

Ranks = list[list[bytes]]
"""Each set as the parts of a union: some numbers, a bitmap, and the keys of other bitmaps."""
MANY_A_BYTE = 2
"""With so many matches for each byte of a bitmap, it is quicker to add up every row."""


def weigh(matches: Integers, ranks: Ranks, weights: Sequence[int]) -> Floats:
    """For each match, the total weight of the sets that it is in. The matches are ascending."""
    if not len(matches):
        return np.zeros(0)
    length = matches.item(-1) // 8 + 1
    bitmaps = _bitmaps(ranks, length)
    if len(matches) <= max(MANY_A_BYTE * length, 1_000):
        found = bitmaps.take(matches >> 3, axis=1) << (matches & 7).astype(np.uint8) >> 7
        return np.einsum("r,rm->m", np.array(weights, float), found)
    sums = np.zeros(8 * length, np.min_scalar_type(sum(weights)))
    for bitmap, weight in zip(bitmaps, np.array(weights, sums.dtype), strict=True):
        sums += np.unpackbits(bitmap) * weight
    return sums.take(matches).astype(float)


def _bitmaps(ranks: Ranks, length: int) -> NDArray[np.uint8]:
    # These may be some writes ahead of the matches, which can only move the rows written.
    keys = list({key for _, _, *keys in ranks for key in keys})
    stored = dict(zip(keys, ask("MGET", *keys), strict=True)) if keys else {}
    if None in stored.values():  # As when a rebuild has just replaced them.
        raise IndexLost
    unions = np.zeros((len(ranks), length), np.uint8)
    for union, (numbers, bitmap, *keys) in zip(unions, ranks, strict=True):
        if numbers:
            listed = np.zeros(8 * length + 1, bool)  # One is spare, for rows past every match.
            listed.put(from_text(numbers), True, mode="clip")
            union[:] = np.packbits(listed[:-1])
        for each in filter(None, [bitmap, *map(stored.__getitem__, keys)]):
            union |= np.frombuffer(each.ljust(length, b"\0"), np.uint8, length)
    return unions

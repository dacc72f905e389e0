"""Score a reply's matches by the sets that they are in. read.lua answers in one of two forms."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from search.arrays import Floats, Integers, from_text
from search.errors import IndexLost
from search.store.connection import ask

Ranks = bytes | list[list[bytes]]
"""For a few matches, a byte for each in each set. For more, each set as the parts of a union:
some numbers, a bitmap, and then the keys of any number of other bitmaps."""
Parts = list[tuple[bytes, list[bytes]]]
MANY_A_BYTE = 2
"""With so many matches for each byte of a bitmap, it is quicker to add up every row."""


def scores(matches: Integers, ranks: Ranks, weights: Sequence[int]) -> Floats:
    """For each match, the sum of the weights of the sets that it is in."""
    if isinstance(ranks, bytes):
        return np.dot(
            np.array(weights, float), np.frombuffer(ranks, np.uint8).reshape(-1, len(matches))
        )
    # These may be some writes ahead of the matches, which can only move the rows written.
    keys = list({key for _, _, *keys in ranks for key in keys})
    stored = dict(zip(keys, ask("MGET", *keys), strict=True)) if keys else {}
    if None in stored.values():  # As when a rebuild has just replaced them.
        raise IndexLost
    parts = [(text, [bitmap, *map(stored.__getitem__, keys)]) for text, bitmap, *keys in ranks]
    length = int(matches.max()) // 8 + 1
    by_each = _of_all_rows if len(matches) > MANY_A_BYTE * length else _of_matches
    return by_each(matches, parts, weights, length)


def _of_all_rows(matches: Integers, parts: Parts, weights: Sequence[int], length: int) -> Floats:
    sums = np.zeros(8 * length + 1, np.min_scalar_type(sum(weights)))
    for (text, bitmaps), weight in zip(parts, np.array(weights, sums.dtype), strict=True):
        listed = np.minimum(from_text(text), 8 * length)
        if packed := list(_padded(bitmaps, length)):
            members = np.unpackbits(reduce(np.bitwise_or, packed), count=len(sums))
            members[listed] = 1
            sums += members * weight
        else:
            sums[listed] += weight
    return sums.take(matches).astype(float)


def _of_matches(matches: Integers, parts: Parts, weights: Sequence[int], length: int) -> Floats:
    places, bits = matches >> 3, np.uint8(128) >> (matches.astype(np.uint8) & 7)
    listed = np.zeros(8 * length + 1, np.uint8)  # With one spare, for the rows past every match.
    found = np.zeros((len(parts), len(matches)), np.uint8)
    for row, (text, bitmaps) in zip(found, parts, strict=True):
        for each in _padded(bitmaps, length):
            row |= each.take(places)
        if text:
            listed.put(numbers := from_text(text), 255, mode="clip")
            row |= listed.take(matches)
            listed.put(numbers, 0, mode="clip")
    return np.einsum("r,rm->m", np.array(weights, float), found & bits != 0)


def _padded(bitmaps: list[bytes], length: int) -> Iterator[NDArray[np.uint8]]:
    return (np.frombuffer(each.ljust(length, b"\0"), np.uint8, length) for each in bitmaps if each)

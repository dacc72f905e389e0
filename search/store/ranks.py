"""Score a reply's matches by the sets that they are in. read.lua answers in one of two forms."""

from collections.abc import Sequence

import numpy as np

from search.arrays import Floats, Integers, from_text
from search.errors import IndexLost
from search.store.connection import ask

Ranks = bytes | list[list[bytes]]
"""For a few matches, a byte for each in each set. For more, each set as the parts of a union:
some numbers, a bitmap, and then the keys of any number of other bitmaps."""


def scores(matches: Integers, ranks: Ranks, weights: Sequence[float]) -> Floats:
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
    places, bits = matches >> 3, np.uint8(128) >> (matches.astype(np.uint8) & 7)
    length = int(places.max()) + 1
    listed = np.zeros(8 * length + 1, np.uint8)  # With one spare, for the rows past every match.
    found = np.zeros((len(ranks), len(matches)), np.uint8)
    for row, (text, bitmap, *keys) in zip(found, ranks, strict=True):
        for each in filter(None, [bitmap, *map(stored.__getitem__, keys)]):
            row |= np.frombuffer(each.ljust(length, b"\0"), np.uint8).take(places)
        if text:
            listed.put(numbers := from_text(text), 255, mode="clip")
            row |= listed.take(matches)
            listed.put(numbers, 0, mode="clip")
    return np.einsum("r,rm->m", np.array(weights, float), found & bits != 0)

"""Numbers filed under 32-bit hashes. Finding those of one hash takes one short read."""

import numpy as np

from search.arrays import Integers, distinct, edges_of
from search.store.mapped import MappedFile, runs_of
from search.store.packing import Arrays

PER_BUCKET = 16
LOW_HALF = 0xFFFFFFFF


def to_arrays(name: str, hashes: Integers, numbers: Integers) -> Arrays:
    entries = distinct(hashes.astype(np.uint64) << 32 | numbers.astype(np.uint64))
    size = len(entries) // PER_BUCKET + 1
    buckets = ((entries >> 32) * size >> 32).astype(np.intp)
    return {f"{name}_edges": edges_of(np.bincount(buckets, minlength=size)), name: entries}


class Hashed:
    def __init__(self, source: Arrays | MappedFile, name: str) -> None:
        self._entries, self._edges = runs_of(source, name), source[f"{name}_edges"]
        self._size = len(self._edges) - 1

    def get(self, wanted: int) -> list[int]:
        return [each & LOW_HALF for each in self.bucket(wanted).tolist() if each >> 32 == wanted]

    def bucket(self, wanted: int) -> Integers:
        """The entries of this hash and of a few others, each a hash above a number."""
        place = wanted * self._size >> 32
        return self._entries[self._edges.item(place) : self._edges.item(place + 1)]

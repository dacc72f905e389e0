"""The forms that a set of row numbers takes outside Redis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def to_bitmap(numbers: Integers, capacity: int) -> bytes:
    mask = np.zeros(max(capacity, numbers.max(initial=0) + 1), bool)
    mask[numbers] = True
    return np.packbits(mask).tobytes()


def from_bitmap(bitmap: bytes) -> Integers:
    return np.unpackbits(np.frombuffer(bitmap, np.uint8)).view(bool).nonzero()[0]


def from_text(numbers: bytes) -> Integers:
    return np.fromstring(numbers, np.int64, sep=" ")


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """Several ranges end to end: starts 3 and 9 with lengths 2 and 3 give 3, 4, 9, 10, 11."""
    shifts = (starts + lengths - lengths.cumsum()).repeat(lengths)
    shifts += np.arange(len(shifts))
    return shifts


def edges_of(lengths: Integers) -> NDArray[np.uint32]:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    edges = np.zeros(len(lengths) + 1, np.uint32)
    np.cumsum(lengths, dtype=np.uint32, out=edges[1:])
    return edges


def distinct(values: Integers) -> Integers:
    """In ascending order. It sorts its argument, and takes a fraction of `np.unique`'s time."""
    values.sort()
    is_new = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:])
    return values[is_new]

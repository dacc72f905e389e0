"""One generation's vectors, by row. Only their signs are in memory, to find the nearest few."""

import os
import weakref
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from search.arrays import Floats, Integers, Mask, distinct
from search.meaning.model import DIMENSIONS, Vector

BY_SIGNS = 100
NEAREST = 30


class Vectors:
    def __init__(self, capacity: int, scratch: Path) -> None:
        self.present = np.zeros(capacity, bool)
        self._signs = np.zeros((DIMENSIONS // 64, capacity), np.uint64)
        self._file = TemporaryFile(dir=scratch)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, row: int, vector: Vector) -> None:
        os.pwrite(self._file.fileno(), vector.tobytes(), row * DIMENSIONS)
        self._signs[:, row], self.present[row] = _signs(vector), True

    def compare(self, vector: Vector, rows: Integers, allowed: Mask) -> tuple[Integers, Floats]:
        """These rows and the nearest allowed ones, ascending, each with its cosine or NaN."""
        differing = np.zeros(len(self.present), np.uint16)
        for column, word in zip(self._signs, _signs(vector), strict=True):
            differing += np.bitwise_count(column ^ word)
        among = np.flatnonzero(allowed[: len(self.present)] & self.present[: len(allowed)])
        near = _least(among, differing.take(among), BY_SIGNS)
        rows = distinct(np.append(rows, _least(near, -self._cosines(vector, near), NEAREST)))
        similarity = np.full(len(rows), np.nan)
        known = np.append(self.present, False).take(rows, mode="clip")
        similarity[known] = self._cosines(vector, rows[known])
        return rows, similarity

    def _cosines(self, vector: Vector, rows: Integers) -> Floats:
        read = (os.pread(self._file.fileno(), DIMENSIONS, n * DIMENSIONS) for n in rows.tolist())
        others = np.frombuffer(b"".join(read), np.int8).reshape(-1, DIMENSIONS).astype(np.float32)
        own = vector.astype(np.float32)
        # Not BLAS, whose threads and buffers would cost more than they save.
        products, squares = np.einsum("rd,d->r", others, own), np.einsum("rd,rd->r", others, others)
        return products / np.sqrt(squares.astype(float) * float(np.square(own).sum()))


def _signs(vector: Vector) -> Integers:
    return np.packbits(vector > 0).view(np.uint64)


def _least(rows: Integers, values: Integers | Floats, most: int) -> Integers:
    """Ties go to the later row, whatever other rows there are."""
    if len(rows) <= most:
        return rows
    places = np.flatnonzero(values <= np.partition(values, most)[most])
    return rows.take(places[np.lexsort([-places, values.take(places)])[:most]])

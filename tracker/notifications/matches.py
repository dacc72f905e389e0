"""The ids that a query matched when it last ran, packed small enough to store."""

import zlib
from collections.abc import Collection

import numpy as np

from search.arrays import Integers


def packed(pks: Collection[int]) -> bytes:
    ordered = np.sort(np.fromiter(pks, "<i8", len(pks)))
    return zlib.compress(np.diff(ordered, prepend=0).astype("<i8").tobytes(), 1)


def unpacked(stored: bytes | memoryview) -> Integers:
    return np.frombuffer(zlib.decompress(stored), "<i8").cumsum()

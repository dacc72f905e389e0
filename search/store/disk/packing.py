"""Named NumPy arrays as one run of bytes, which can be read where it lies."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]
WORD = 8
"""Bytes to which each array is aligned, and that give the length of the header."""


def pack(arrays: Arrays) -> Iterator[Any]:
    """The pieces to write: a header in JSON, then each array."""
    header = orjson.dumps([(name, each.dtype.str, each.shape) for name, each in arrays.items()])
    yield len(header).to_bytes(WORD) + header + bytes(-len(header) % WORD)
    for each in arrays.values():
        yield each.ravel().view(np.uint8).data
        yield bytes(-each.nbytes % WORD)


def unpack(buffer: Any, start: int = 0) -> dict[str, NDArray[Any]]:
    """Views of the buffer, not copies."""
    end = start + WORD + int.from_bytes(buffer[start : start + WORD])
    arrays = {}
    for name, dtype, shape in orjson.loads(buffer[start + WORD : end]):
        end += -end % WORD
        arrays[name] = np.ndarray(shape, dtype, buffer, end)
        end += arrays[name].nbytes
    return arrays


def to_bytes(arrays: Arrays) -> bytes:
    return b"".join(pack(arrays))


def compress(arrays: Arrays) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(to_bytes(arrays))


def decompress(compressed: bytes) -> dict[str, NDArray[Any]]:
    return unpack(zstandard.decompress(compressed))


def from_value(value: Any) -> NDArray[np.uint8]:
    """Anything that JSON can hold, as an array."""
    return np.frombuffer(orjson.dumps(value), np.uint8)


def to_value(array: NDArray[np.uint8]) -> Any:
    return orjson.loads(array.data)

"""A file of arrays that every process on a machine maps, so that they share one copy."""

import hashlib
import mmap
import os
import shutil
import weakref
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from search.store.disk import packing
from search.store.disk.packing import Arrays

CHECKSUM_BYTES = 8

_in_use: weakref.WeakSet["MappedFile"] = weakref.WeakSet()


def write(path: Path, arrays: Arrays) -> None:
    """The file starts with a checksum of the rest, and gets its name only when it is whole."""
    checksum, unfinished = xxh3_64(), path.with_name(f"{path.name}~")
    path.parent.mkdir(0o700, parents=True, exist_ok=True)  # A cache may be deleted at any time.
    try:
        with unfinished.open("wb") as file:
            file.seek(CHECKSUM_BYTES)
            for piece in packing.pack(arrays):
                checksum.update(piece)
                file.write(piece)
            file.seek(0)
            file.write(checksum.digest())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def has_new_damage() -> bool:
    """Whether a file that this process has mapped was written to. Each is reported once."""
    damaged = [file for file in _in_use.copy() if not file.is_intact()]
    _in_use.difference_update(damaged)
    return bool(damaged)


class UnmappedArray:
    """An array of which only a few short runs are ever wanted. Mapping would bring in far more."""

    def __init__(self, file: BinaryIO, offset: int, dtype: np.dtype[Any]) -> None:
        self._file, self._offset, self._dtype = file, offset, dtype

    def __getitem__(self, run: slice) -> NDArray[Any]:
        start, size = int(run.start), self._dtype.itemsize
        read = os.pread(
            self._file.fileno(), (int(run.stop) - start) * size, self._offset + start * size
        )
        return np.frombuffer(read, self._dtype)


class MappedFile:
    def __init__(self, path: Path, *, editable: bool = False, private: bool = False) -> None:
        """Raises ValueError if it is damaged. Edits to the arrays stay in this process.

        With `private` it maps a copy that has no name, and so cannot be damaged later.
        """
        self._file = _nameless_copy(path) if private else path.open("rb")
        weakref.finalize(self, self._file.close)
        self._state = self._stat()
        self._compare_checksum()
        _in_use.add(self)
        access = mmap.ACCESS_COPY if editable else mmap.ACCESS_READ
        self._map = mmap.mmap(self._file.fileno(), 0, access=access)
        self.arrays = packing.unpack(self._map, CHECKSUM_BYTES)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    def unmapped(self, name: str) -> UnmappedArray:
        array = self.arrays[name]
        offset = array.ctypes.data - np.frombuffer(self._map, np.uint8).ctypes.data
        return UnmappedArray(self._file, offset, array.dtype)

    def is_intact(self) -> bool:
        """Whether nothing has written to the file since its checksum was compared."""
        return self._stat() == self._state

    def _compare_checksum(self) -> None:
        checksum = self._file.read(CHECKSUM_BYTES)
        if hashlib.file_digest(self._file, xxh3_64).digest() != checksum:
            raise ValueError("The file is damaged.")

    def _stat(self) -> tuple[int, int]:
        stat = os.fstat(self._file.fileno())
        return stat.st_size, stat.st_mtime_ns


def _nameless_copy(path: Path) -> BufferedReader:
    with path.open("rb") as original, TemporaryFile(dir=path.parent) as copy:
        shutil.copyfileobj(original, copy)
        copy.seek(0)
        return os.fdopen(os.dup(copy.fileno()), "rb")


def runs_of(source: Arrays | MappedFile, name: str) -> NDArray[Any] | UnmappedArray:
    """An array that will only be sliced."""
    return source.unmapped(name) if isinstance(source, MappedFile) else source[name]

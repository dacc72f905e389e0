"""Strings in alphabetical order, read a few at a time. Those with one prefix are a range."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from search.arrays import Integers
from search.memo import Memo
from search.store.disk.mapped import MappedFile, runs_of
from search.store.disk.packing import Arrays

PAST_ALL = "\U0010ffff"
REMEMBERED = 64
"""Searches, since each keystroke of a phrase repeats its words."""
BLOCK = 32
HEAD = "S16"
"""The start of the first string of each block says which blocks to read."""


def to_arrays(name: str, strings: Sequence[str]) -> Arrays:
    """The strings must be sorted, and have no line breaks."""
    text = np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8)
    edges = np.append(0, np.flatnonzero(text == ord("\n")) + 1)
    heads = np.array([each.encode() for each in strings[::BLOCK]], HEAD)
    return {f"{name}_heads": heads, name: text, f"{name}_edges": edges.astype(np.uint32)}


class Vocabulary:
    def __init__(self, source: Arrays | MappedFile, name: str) -> None:
        self._text, self._edges = runs_of(source, name), runs_of(source, f"{name}_edges")
        self._heads = source[f"{name}_heads"]
        self._length = len(source[f"{name}_edges"]) - 1
        self._remember = Memo(REMEMBERED)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, number: int) -> str:
        return self._read(number, number + 1)[:-1].decode()

    def between(self, low: str, high: str) -> range:
        """The numbers of the strings from `low`, up to but without `high`."""
        return self._remember((low, high), lambda: self._search(low.encode(), high.encode()))

    def _search(self, *bounds: bytes) -> range:
        heads = np.array(bounds, HEAD)
        firsts = self._heads.searchsorted(heads, "left").tolist()
        ends = self._heads.searchsorted(heads, "right").tolist()
        found, blocks = [], dict[tuple[int, int], list[bytes]]()
        for bound, first, end in zip(bounds, firsts, ends, strict=True):
            near = max(first - 1, 0) * BLOCK, min(end * BLOCK, self._length)
            if near not in blocks:
                blocks[near] = self._read(*near).split(b"\n")[:-1]
            found.append(near[0] + bisect_left(blocks[near], bound))
        return range(*found)

    def find(self, text: str, *, prefix: bool = False) -> range:
        return self.between(text, text + (PAST_ALL if prefix else "\1"))

    def strings(self, numbers: range) -> list[str]:
        return self.lines(numbers).split("\n")[:-1]

    def lines(self, numbers: range) -> str:
        return self._read(numbers.start, numbers.stop).decode()

    def take(self, numbers: Integers) -> list[str]:
        if len(numbers) * BLOCK > self._length:
            return list(map(self.strings(range(self._length)).__getitem__, numbers.tolist()))
        return list(map(self.__getitem__, numbers.tolist()))

    def _read(self, start: int, stop: int) -> bytes:
        edges = self._edges[start : stop + 1]
        return self._text[edges.item(0) : edges.item(-1)].tobytes()

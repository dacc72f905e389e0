"""Strings in alphabetical order, held in two arrays. Those with one prefix are a range."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from search.arrays import Integers
from search.store.packing import Arrays

PAST_ALL = "\U0010ffff"


def to_arrays(name: str, strings: Sequence[str]) -> Arrays:
    """The strings must be sorted, and have no line breaks."""
    text = np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8)
    edges = np.append(0, np.flatnonzero(text == ord("\n")) + 1)
    return {name: text, f"{name}_edges": edges.astype(np.uint32)}


class Vocabulary:
    def __init__(self, arrays: Arrays, name: str) -> None:
        self._text = arrays[name].data
        self._edges = arrays[f"{name}_edges"].data.cast("B").cast("I")
        self._numbers = range(len(self._edges) - 1)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, number: int) -> str:
        return self._bytes(number).decode()

    def between(self, low: str, high: str) -> range:
        """The numbers of the strings from `low`, up to but without `high`."""
        start = bisect_left(self._numbers, low.encode(), key=self._bytes)
        # Most ranges are short, so look near the start first.
        near, end = min(start + 2, len(self)), high.encode()
        if near == len(self) or self._bytes(near) >= end:
            return range(start, bisect_left(self._numbers, end, start, near, key=self._bytes))
        return range(start, bisect_left(self._numbers, end, near, key=self._bytes))

    def find(self, text: str, *, prefix: bool = False) -> range:
        return self.between(text, text + (PAST_ALL if prefix else "\0"))

    def strings(self, numbers: range) -> list[str]:
        text = self._text[self._edges[numbers.start] : self._edges[numbers.stop]]
        return str(text, "utf-8").split("\n")[:-1]

    def take(self, numbers: Integers) -> list[str]:
        return list(map(self.__getitem__, numbers.tolist()))

    def _bytes(self, number: int) -> bytes:
        return self._text[self._edges[number] : self._edges[number + 1] - 1].tobytes()

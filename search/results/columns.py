"""What is counted and sorted, as one array for each field, by row number."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.arrays import Floats, Integers, Mask
from search.documents import Key, Row
from search.results.lookups import Lookups
from search.schema import Index


class Columns:
    """Entries of deleted rows stay. No set holds their numbers, so nothing reads them."""

    def __init__(self, index: Index, capacity: int) -> None:
        self.lookups = Lookups(index)
        self._places = {name: place for place, name in enumerate(index.measures)}
        self._keys: NDArray[Any] = np.zeros(capacity, np.int64)
        self._codes = np.zeros((len(self.lookups.groups), capacity), np.int32)
        self._measures = np.full((len(self._places) + 1, capacity), np.nan)

    @classmethod
    def load(cls, index: Index, arrays: Mapping[str, NDArray[Any]]) -> Columns:
        columns = cls(index, 0)
        columns.lookups.load(arrays)
        columns._codes, columns._measures = arrays["codes"], arrays["measures"]
        keys = arrays["keys"]
        columns._keys = keys if keys.dtype == np.int64 else keys.astype(object)
        return columns

    def arrays(self) -> dict[str, NDArray[Any]]:
        keys = self._keys if self._keys.dtype == np.int64 else self._keys.astype(str)
        own = {"keys": keys, "codes": self._codes, "measures": self._measures}
        return own | self.lookups.arrays()

    def __len__(self) -> int:
        return len(self._keys)

    def put(self, rows: Mapping[int, Row]) -> None:
        if not rows:
            return
        numbers, keys = list(rows), [row.key for row in rows.values()]
        if max(numbers) >= len(self):
            room = max(numbers) + 1 + len(self) // 8 - len(self)
            self._keys = np.pad(self._keys, (0, room))
            self._codes = np.pad(self._codes, ((0, 0), (0, room)))
            self._measures = np.pad(self._measures, ((0, 0), (0, room)))
        if isinstance(keys[0], str):
            self._keys = self._keys.astype(object, copy=False)
        self._keys[numbers] = keys
        self._codes[:, numbers] = np.transpose(self.lookups.encode(rows.values()))
        measures = [[*row.measures, row.length] for row in rows.values()]
        self._measures[:, numbers] = np.array(measures, float).T

    def keys(self, rows: Integers) -> list[Key]:
        return self._keys.take(rows).tolist()

    def tie_breakers(self, rows: Integers) -> Integers:
        return self._keys.take(rows) if self._keys.dtype == np.int64 else rows

    def codes(self, field: str) -> Integers:
        return self._codes[self.lookups.group_of[field]]

    def measure(self, field: str) -> Floats:
        """NaN stands for no value."""
        return self._measures[self._places[field]]

    @property
    def lengths(self) -> Floats:
        """Of each row's text."""
        return self._measures[-1]

    def between(self, field: str, low: float, high: float) -> Mask:
        values = self.measure(field)
        return (values >= low) & (values < high)

    def starting_with(self, field: str, prefix: str) -> Mask:
        prefix = prefix.casefold()
        numbers = (n for value, n in self.lookups.of_field(field) if value.startswith(prefix))
        return self.lookups.having(numbers).take(self.codes(field))

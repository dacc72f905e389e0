"""What is counted and sorted, as one array for each field, by row number."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from operator import attrgetter
from typing import Any

import numpy as np
from more_itertools import map_reduce
from numpy.typing import NDArray

from search.arrays import Floats, Integers, Mask
from search.errors import CatchingUp
from search.memo import Memo
from search.schema import Index, Rename
from search.store.columns.lookups import Lookups
from search.store.disk import packing
from search.store.disk.packing import Arrays
from search.store.redis.feed import Change, Key, Values

KEYS = "keys"
EXISTS = "exists"
"""A deleted row keeps its number and its texts until the next rebuild."""
WAITS = "waits"
"""What the row's texts wait for."""
LENGTHS = "lengths"
"""How many words the row has."""
_OWN = {KEYS: np.int64, EXISTS: bool, WAITS: np.int8, LENGTHS: np.int32}


class Wait(IntEnum):
    NOTHING = 0
    BACKFILL = 1
    REBUILD = 2


def measure_column(field: str) -> str:
    return f"measure:{field}"


class Columns:
    def __init__(self, index: Index, capacity: int, lookups: Lookups | None = None) -> None:
        self._index = index
        self.lookups = lookups or Lookups(index, [index.broad])
        self.size = 0
        """How many numbers have been given to rows."""
        self.fields: dict[str, str] = {}
        """The lookups and numbers that are current for every row, with their signatures."""
        self.waiting = 0
        """How many rows have texts that were put off."""
        self.remember = Memo(most=16)
        """What follows from the columns as they are now."""
        self._arrays: dict[str, NDArray[Any]] = {n: np.zeros(capacity, t) for n, t in _OWN.items()}

    @classmethod
    def load(cls, index: Index, arrays: Arrays) -> Columns:
        columns = cls(index, 0, Lookups.load(index, arrays))
        columns.size, columns.fields, names = packing.to_value(arrays["columns"])
        columns._arrays = {name: arrays[f"column:{name}"] for name in names}
        columns.waiting = int(np.count_nonzero(columns[WAITS]))
        return columns

    def arrays(self) -> dict[str, NDArray[Any]]:
        own = {f"column:{name}": each for name, each in self._arrays.items()}
        about = packing.from_value([self.size, self.fields, list(self._arrays)])
        return {"columns": about} | own | self.lookups.arrays()

    def __len__(self) -> int:
        return len(self._arrays[KEYS])

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A field that is new to the index starts out empty."""
        if name not in self._arrays:
            is_measure = name.startswith(measure_column(""))
            self._arrays[name] = np.full(len(self), np.nan if is_measure else np.int32(0))
        return self._arrays[name]

    def make_room(self, rows: int) -> None:
        if rows > len(self):
            room = (0, rows + len(self) // 8 - len(self))
            self._arrays = {name: np.pad(each, room) for name, each in self._arrays.items()}

    def apply(self, change: Change) -> None:
        if change.fields is not None:
            self.fields = change.fields
        if not change.rows:
            return
        self.remember = Memo(most=16)
        rows, keys = np.array(change.rows), np.array(change.keys)
        self.size = max(self.size, max(change.rows) + 1)
        self.make_room(self.size)
        widest = np.promote_types(self[KEYS].dtype, keys.dtype)
        self._arrays[KEYS] = self[KEYS].astype(widest, copy=False)
        self[KEYS][rows] = keys
        for name, values in change.columns.items():
            self[name][rows] = values
        for group, changed in self.lookups.by_group(change.lookups).items():
            codes = self[f"codes:{group}"]
            codes[rows] = self.lookups.recode(codes[rows].tolist(), changed)
        if WAITS in change.columns:
            self.waiting = int(np.count_nonzero(self[WAITS]))

    def numbers(self, keys: Sequence[Key]) -> Mapping[Key, int]:
        """Of those keys that have one."""
        if not (self.size and keys):
            return {}
        rows = np.flatnonzero(np.isin(self[KEYS][: self.size], keys))
        return dict(zip(self.keys(rows), rows.tolist(), strict=True))

    def values(self, field: str, rows: Integers) -> list[Values]:
        codes = self[f"codes:{self.lookups.group_of(field)}"]
        return self.lookups.decode(field, codes.take(rows).tolist())

    def is_filled(self, field: str) -> bool:
        return self.fields.get(field, "") == self._index.signatures.get(field)

    def require(self, field: str) -> None:
        if not self.is_filled(field):
            raise CatchingUp

    def keys(self, rows: Integers) -> list[Key]:
        return self[KEYS].take(rows).tolist()

    def tie_breakers(self, rows: Integers) -> Integers:
        return self[KEYS].take(rows) if self[KEYS].dtype == np.int64 else rows

    def codes(self, field: str) -> Integers:
        self.require(field)
        return self[f"codes:{self.lookups.group_of(field)}"]

    def measure(self, field: str) -> Floats:
        """NaN stands for no value."""
        self.require(field)
        return self[measure_column(field)]

    def among(self, keys: Collection[Key]) -> Mask:
        return np.isin(self[KEYS], list(keys))

    def with_any(self, field: str, values: tuple[str, ...]) -> Mask:
        def find() -> Mask:
            codes = self.codes(field)
            return self.lookups.having(field, values).take(codes)

        return self.remember((field, values), find)

    def starting_with(self, field: str, prefix: str) -> Mask:
        codes, prefix = self.codes(field), prefix.casefold()
        values = (value for value in self.lookups.of_field(field) if value.startswith(prefix))
        return self.lookups.having(field, values).take(codes)

    def renamed(self, renames: Iterable[Rename]) -> Mask:
        """The rows that have one of these values under its new name."""
        found = np.zeros(len(self), bool)
        places = map_reduce(renames, attrgetter("field", "new"), attrgetter("within"))
        for (field, new), within in places.items():
            guarded = self.with_any(str(self._index.guard), tuple(within))
            found |= guarded & self.with_any(field, (new,))
        return found

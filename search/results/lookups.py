"""Every lookup value in an index, and every combination of them that some row has.

A row then needs one number for each lookup, and one for all the broad ones together. To count
values, count those numbers, and spread each count over the values of its combination.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from search.arrays import Floats, Integers, Mask, ranges
from search.documents import Row
from search.schema import Index


class Order(NamedTuple):
    """Values by field, then by choice or alphabet, with "no value" last."""

    spellings: list[str | None]
    places: Integers
    """Where each value comes in that order."""
    fields: Integers
    """Which of the index's lookups each value belongs to."""


class Lookups:
    def __init__(self, index: Index) -> None:
        self.names = list(index.lookups)
        self._choices = [each.choices for each in index.lookups.values()]
        groups = [index.broad, *((name,) for name in self.names if name not in index.broad)]
        self.group_of = {name: number for number, group in enumerate(groups) for name in group}
        self.groups = [[self.names.index(name) for name in group] for group in groups]
        self.spellings: list[str | None] = []
        self._values: dict[tuple[int, str | None], int] = {}
        self._members: Integers = np.zeros(0, np.int64)
        self._lengths: Integers = np.zeros(0, np.int64)
        self._starts: Integers = np.zeros(0, np.int64)

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for field, spelling in orjson.loads(arrays["values"].tobytes()):
            self._number(field, spelling)
        self._extend(arrays["members"], arrays["lengths"])

    def arrays(self) -> dict[str, NDArray[Any]]:
        values = [(field, self.spellings[number]) for (field, _), number in self._values.items()]
        return {
            "values": np.frombuffer(orjson.dumps(values), np.uint8),
            "members": self._members,
            "lengths": self._lengths,
        }

    def encode(self, rows: Iterable[Row]) -> list[list[int]]:
        """For each row, its combination in each group."""
        known, new, encoded = self._combinations, [], []
        for row in rows:
            numbers = [
                [self._number(field, value) for value in values or (None,)]
                for field, values in enumerate(row.values)
            ]
            codes = []
            for group in self.groups:
                combination = tuple({number: 0 for field in group for number in numbers[field]})
                if combination not in known:
                    known[combination] = len(known)
                    new.append(combination)
                codes.append(known[combination])
            encoded.append(codes)
        if new:
            self._extend(np.fromiter(chain(*new), np.int64), np.fromiter(map(len, new), np.int64))
        return encoded

    def number(self, field: str, value: str | None) -> int | None:
        return self._values.get((self.names.index(field), value and value.casefold()))

    def of_field(self, field: str) -> Iterator[tuple[str, int]]:
        """Its values, case-folded, with their numbers."""
        wanted = self.names.index(field)
        return ((v, n) for (each, v), n in self._values.items() if each == wanted and v is not None)

    def spread(self, codes: Integers) -> tuple[Integers, Integers]:
        """The values of these combinations end to end, and how many each combination has."""
        lengths = self._lengths.take(codes)
        return self._members.take(ranges(self._starts.take(codes), lengths)), lengths

    def count(self, codes: Integers) -> Integers:
        """How often each value occurs in these combinations."""
        if len(codes) < 2_000:
            return np.bincount(self.spread(codes)[0], minlength=len(self.spellings))
        often = np.bincount(codes)
        present = (often != 0).nonzero()[0]
        values, lengths = self.spread(present)
        weights = often.take(present).repeat(lengths)
        return np.bincount(values, weights, len(self.spellings)).astype(np.int64)

    def having(self, values: Iterable[int]) -> Mask:
        """Which combinations have any of these values."""
        wanted = np.zeros(len(self.spellings), bool)
        wanted[list(values)] = True
        found = np.zeros(len(self._lengths) + 1, bool)
        found[self._owners[wanted[self._members]]] = True
        return found

    def sort_keys(self, field: str) -> Floats:
        """For each combination, the place of its first value of this field, or NaN for none."""
        places = np.where(self.order.fields == self.names.index(field), self.order.places, np.nan)
        if (none := self.number(field, None)) is not None:
            places[none] = np.nan
        keys = np.full(len(self._lengths), np.nan)
        np.fmin.at(keys, self._owners, places[self._members])
        return keys

    @cached_property
    def order(self) -> Order:
        def key(entry: tuple[int, str | None]) -> tuple[int, bool, int, str]:
            field, value = entry
            choices = self._choices[field]
            place = choices.index(value) if value in choices else len(choices)
            return field, value is None, place, value or ""

        values = [self._values[each] for each in sorted(self._values, key=key)]
        fields = np.array([field for field, _ in self._values], np.int64)
        return Order([self.spellings[each] for each in values], np.argsort(values), fields)

    @cached_property
    def _combinations(self) -> dict[tuple[int, ...], int]:
        members, edges = self._members.tolist(), accumulate(self._lengths.tolist(), initial=0)
        return {tuple(members[a:b]): number for number, (a, b) in enumerate(pairwise(edges))}

    @property
    def _owners(self) -> Integers:
        return np.arange(len(self._lengths)).repeat(self._lengths)

    def _number(self, field: int, value: str | None) -> int:
        number = self._values.setdefault((field, value and value.casefold()), len(self._values))
        if number == len(self.spellings):
            self.spellings.append("")
        if self.spellings[number] != value:
            self.spellings[number] = value
            vars(self).pop("order", None)
        return number

    def _extend(self, members: Integers, lengths: Integers) -> None:
        self._starts = np.append(self._starts, len(self._members) + lengths.cumsum() - lengths)
        self._members = np.append(self._members, members)
        self._lengths = np.append(self._lengths, lengths)

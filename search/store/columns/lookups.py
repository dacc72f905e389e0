"""Every lookup value in an index, and every combination of them that some row has.

A row then needs one number for each lookup, and one for all the broad ones together. To count
values, count those numbers, and spread each count over the values of its combination.

Spellings that differ only in case are one value. Each has its own number all the same, so that an
answer can show the value as the rows in that answer spell it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from more_itertools import map_reduce, substrings, unique_everseen
from numpy.typing import NDArray

from search.arrays import Floats, Integers, Mask, ranges
from search.schema import Index
from search.store.disk import packing
from search.store.disk.packing import Arrays
from search.store.redis.feed import Values
from search.text.words import words_of

MOST_WORDS = 12

Changes = Mapping[str, list[Values]]
"""For some fields, each row's new values."""


class Order(NamedTuple):
    """Values by field, then by choice or alphabet, with "no value" last."""

    spellings: list[str | None]
    places: Integers
    """Where each value comes in that order."""
    fields: Integers
    """Which of the index's lookups each value belongs to."""


class Lookups:
    def __init__(self, index: Index, groups: Iterable[Iterable[str]]) -> None:
        self._index = index
        self.groups = [list(group) for group in groups]
        """Fields that share a combination. Each field that is added later gets its own group."""
        self.names = list(chain(*self.groups))
        self._group_of = {name: n for n, group in enumerate(self.groups) for name in group}
        self.spellings: list[str | None] = []
        self._fields: list[int] = []
        self._values: dict[tuple[int, str | None], int] = {}
        """By field and case-folded value, the number of its first spelling."""
        self._alike: dict[int, list[int]] = {}
        """For each of those that has other spellings, the numbers of them all."""
        self._words: dict[str, dict[tuple[str, ...], list[str]]] = {}
        self._tables: dict[str, tuple[Integers, Integers]] = {}
        self._combinations: dict[tuple[int, ...], int] = {(): 0}
        """Those made since loading. Repeating a loaded one costs less than remembering them all."""
        # Combination 0 is the empty one, of a row that does not exist.
        self._members: Integers = np.zeros(0, np.int64)
        self._lengths: Integers = np.zeros(1, np.int64)
        self._starts: Integers = np.zeros(1, np.int64)

    @classmethod
    def load(cls, index: Index, arrays: Arrays) -> Lookups:
        groups, fields, spellings = packing.to_value(arrays["values"])
        lookups = cls(index, groups)
        for field, spelling in zip(fields, spellings, strict=True):
            lookups._number(field, spelling)
        lookups._extend(arrays["members"], arrays["lengths"])
        return lookups

    def arrays(self) -> dict[str, NDArray[Any]]:
        values = packing.from_value([self.groups, self._fields, self.spellings])
        return {"values": values, "members": self._members, "lengths": self._lengths[1:]}

    def group_of(self, field: str) -> int:
        if field not in self._group_of:
            self._group_of[field] = len(self.groups)
            self.groups.append([field])
            self.names.append(field)
        return self._group_of[field]

    def by_group(self, changes: Changes) -> dict[int, Changes]:
        return map_reduce(changes.items(), lambda each: self.group_of(each[0]), reducefunc=dict)

    def recode(self, codes: list[int], changes: Changes) -> list[int]:
        """What these combinations become when some fields of their group get new values."""
        fields = list(map(self.names.index, changes))
        known, new = self._combinations, list[tuple[int, ...]]()

        @cache
        def recoded(code: int, *given: tuple[str, ...] | None) -> int:
            members = {n for n in self._members_of(code) if self._fields[n] not in fields}
            for field, values in zip(fields, given, strict=True):
                if values is not None:
                    distinct = unique_everseen(values, str.casefold) if values else [None]
                    members.update(self._number(field, value) for value in distinct)
            combination = tuple(sorted(members))
            if combination not in known:
                known[combination] = len(self._lengths) + len(new)
                new.append(combination)
            return known[combination]

        hashable = ([None if v is None else tuple(v) for v in each] for each in changes.values())
        found = list(map(recoded, codes, *hashable))
        if new:
            self._extend(np.fromiter(chain(*new), np.int64), np.fromiter(map(len, new), np.int64))
        return found

    def decode(self, field: str, codes: list[int]) -> list[Values]:
        wanted = self.names.index(field)

        @cache
        def values(code: int) -> Values:
            own = [self.spellings[n] for n in self._members_of(code) if self._fields[n] == wanted]
            return sorted(filter(None, own)) if own else None

        return list(map(values, codes))

    def numbers(self, field: str, value: str | None) -> list[int]:
        """Those of all its spellings."""
        first = self._values.get((self.names.index(field), value and value.casefold()))
        return [] if first is None else self._alike.get(first, [first])

    def unified(self, values: Integers, counts: Integers | None = None) -> Integers:
        """The same values, each under one of its spellings: the commonest, given `counts`."""
        table = np.arange(len(self.spellings))
        numbers, leaders = self._leaders(np.zeros_like(table) if counts is None else counts)
        table[numbers] = leaders
        return table.take(values)

    def merged(self, counts: Integers) -> Integers:
        """The counts, with all of each value's under its commonest spelling."""
        numbers, leaders = self._leaders(counts)
        merged = counts.copy()
        merged[numbers] = 0
        np.add.at(merged, leaders, counts[numbers])
        return merged

    def field_of(self, number: int) -> str:
        return self.names[self._fields[number]]

    def of_field(self, field: str) -> Iterator[str]:
        """Its values, case-folded."""
        wanted = self.names.index(field)
        return (value for each, value in self._values if each == wanted and value is not None)

    def with_words(self, field: str, words: tuple[str, ...]) -> list[str]:
        """Its values that have these words in a row."""
        if field not in self._words:
            values = self.of_field(field) if field in self.names else ()
            found = ((run, each) for each in values for run in _runs_of_words(each))
            self._words[field] = map_reduce(found, itemgetter(0), itemgetter(1))
        return self._words[field].get(words, [])

    def spread(self, codes: Integers) -> tuple[Integers, Integers]:
        """The values of these combinations end to end, and how many each combination has."""
        lengths = self._lengths.take(codes)
        return self._members.take(ranges(self._starts.take(codes), lengths)), lengths

    def pairs(self, field: str, codes: Integers) -> tuple[Integers, Integers]:
        """Each of this field's values in these combinations: which one has it, and its place."""
        if field not in self._tables:
            own = self.order.fields.take(self._members) == self.names.index(field)
            counts = np.bincount(self._owners[own], minlength=len(self._lengths))
            self._tables[field] = self._members[own], counts
        members, lengths = self._tables[field]
        if self._alike:
            members = self.unified(members, self.count(codes))
        places, starts = self.order.places.take(members), lengths.cumsum() - lengths
        if len(members) and lengths.max() == 1:
            return np.arange(len(codes)), places.take(starts, mode="clip").take(codes)
        lengths = lengths.take(codes)
        owners = np.arange(len(codes)).repeat(lengths)
        return owners, places.take(ranges(starts.take(codes), lengths))

    def count(self, codes: Integers) -> Integers:
        """How often each value occurs in these combinations."""
        if len(codes) < 2_000:
            return np.bincount(self.spread(codes)[0], minlength=len(self.spellings))
        often = np.bincount(codes)
        present = (often != 0).nonzero()[0]
        values, lengths = self.spread(present)
        weights = often.take(present).repeat(lengths)
        return np.bincount(values, weights, len(self.spellings)).astype(np.int64)

    def having(self, field: str, values: Iterable[str]) -> Mask:
        """Which combinations have any of these values."""
        wanted = np.zeros(len(self.spellings), bool)
        wanted[[number for value in values for number in self.numbers(field, value)]] = True
        found = np.zeros(len(self._lengths), bool)
        found[self._owners[wanted[self._members]]] = True
        return found

    def sort_keys(self, field: str) -> Floats:
        """For each combination, the place of its first value of this field, or NaN for none."""
        places = np.where(self.order.fields == self.names.index(field), self.order.places, np.nan)
        places[self.numbers(field, None)] = np.nan
        keys = np.full(len(self._lengths), np.nan)
        np.fmin.at(keys, self._owners, places[self.unified(self._members)])
        return keys

    @cached_property
    def order(self) -> Order:
        def key(number: int) -> tuple[int, bool, int, str, str]:
            field, spelling = self._fields[number], self.spellings[number] or ""
            declared, value = self._index.lookups.get(self.names[field]), spelling.casefold()
            choices = declared.choices if declared else ()
            place = choices.index(value) if value in choices else len(choices)
            return field, not value, place, value, spelling

        values = sorted(range(len(self.spellings)), key=key)
        fields = np.array(self._fields, np.int64)
        return Order([self.spellings[each] for each in values], np.argsort(values), fields)

    def _leaders(self, counts: Integers) -> tuple[Integers, Integers]:
        """The numbers in `_alike`, and for each that of its value's commonest spelling."""
        numbers, values, firsts = self._spelt_alike
        return numbers, numbers[np.lexsort([-counts[numbers], values])[firsts]]

    @cached_property
    def _spelt_alike(self) -> tuple[Integers, Integers, Integers]:
        """Those numbers, each with its value and where that starts. The alphabet breaks a tie."""
        groups = [
            sorted(some, key=lambda n: str(self.spellings[n])) for some in self._alike.values()
        ]
        sizes = np.fromiter(map(len, groups), np.int64)
        values, firsts = np.arange(len(groups)), sizes.cumsum() - sizes
        return np.fromiter(chain(*groups), np.int64), values.repeat(sizes), firsts.repeat(sizes)

    def _members_of(self, code: int) -> list[int]:
        if not code:
            return []
        start = self._starts.item(code)
        return self._members[start : start + self._lengths.item(code)].tolist()

    @property
    def _owners(self) -> Integers:
        return np.arange(len(self._lengths)).repeat(self._lengths)

    def _number(self, field: int, value: str | None) -> int:
        alike = self.numbers(self.names[field], value)
        for number in alike:
            if self.spellings[number] == value:
                return number
        number = len(self.spellings)
        if alike:
            self._alike[alike[0]] = [*alike, number]
            vars(self).pop("_spelt_alike", None)
        else:
            self._values[field, value and value.casefold()] = number
        self.spellings.append(value)
        self._fields.append(field)
        self._words.pop(self.names[field], None)
        vars(self).pop("order", None)
        return number

    def _extend(self, members: Integers, lengths: Integers) -> None:
        self._tables.clear()
        self._starts = np.append(self._starts, len(self._members) + lengths.cumsum() - lengths)
        self._members = np.append(self._members, members)
        self._lengths = np.append(self._lengths, lengths)


def _runs_of_words(value: str) -> Iterator[tuple[str, ...]]:
    return substrings(words_of(value)[:MOST_WORDS])

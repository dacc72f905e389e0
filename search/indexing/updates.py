"""The writes that bring some rows of the index into line with SQL.

Only the fields that a change may have touched are read. Lookups and numbers are always written at
once. Texts that would keep searches waiting are put off: deferred.py indexes those.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from more_itertools import chunked, constrained_batches

from search.arrays import Integers
from search.indexing import analysis, differences, documents
from search.schema import Index, Lookup, Number
from search.store import terms
from search.store.columns import EXISTS, LENGTHS, WAITS, measure_column
from search.store.feed import Change, Key, Values
from search.store.reader import Reader
from search.store.writer import MOST_COST, Write

# Volumes of text, in bytes, with those of the texts that are replaced.
WRITE_VOLUME = 60_000
SHORT_VOLUME = 2_000  # Such as a title, which need not wait for a huge description.
MOST_ROW_VOLUME = 400_000
MOST_VOLUME = 600_000
MOST_READ = 8_000_000
BYTES_A_WORD = 7
READ_AT_ONCE = 200

Changed = Mapping[Key, Collection[str]]
"""For each row, the paths that may have changed."""


@dataclass(slots=True)
class _Row:
    key: Key
    number: int
    values: list[Any] | None
    """None if it no longer exists."""
    texts: dict[int, bytes] = field(default_factory=dict)
    volumes: dict[int, int] = field(default_factory=dict)
    is_deferred: bool = False

    @property
    def volume(self) -> int:
        return sum(map(self.volumes.__getitem__, self.texts))

    def defer(self, keeping: int = 0) -> None:
        """Put off its texts, but for those of no more than this volume."""
        self.texts = {n: text for n, text in self.texts.items() if self.volumes[n] < keeping}
        self.is_deferred = True


def change_of(
    rows: Sequence[int], values: Mapping[Key, list[Any] | None], fields: Sequence[Lookup | Number]
) -> Change:
    """What gives these rows those values, as `read_values` has them."""
    change = Change(list(rows), list(values))
    change.columns[EXISTS] = [own is not None for own in values.values()]
    for place, each in enumerate(fields):
        column = [own and own[place] for own in values.values()]
        if isinstance(each, Lookup):
            change.lookups[each.name] = column
        else:
            change.columns[measure_column(each.name)] = column
    return change


class Update:
    """Each write must be applied, and the reader refreshed, before the next is asked for."""

    def __init__(self, index: Index, reader: Reader) -> None:
        self._index, self._reader = index, reader
        self._valued, self._signatures = index.valued, index.signatures
        self._fields: Sequence[Lookup | Number] = ()

    def writes(self, changed: Changed, filling: Collection[str] = ()) -> Iterator[Write]:
        """The fields that are `filling` are read whether or not they changed."""
        if not (rows := self._read(changed, filling)):
            yield Write()  # Another sync may have read these rows before they were deleted.
        for some in constrained_batches(rows, WRITE_VOLUME, None, lambda row: row.volume, False):
            yield from self._within_cost(some)

    def _read(self, changed: Changed, filling: Collection[str]) -> list[_Row]:
        index, columns, keys = self._index, self._reader.columns, list(changed)
        with self._reader.lock:
            numbers, size = dict(columns.numbers(keys)), columns.size
            indexed = set(compress(numbers, columns[EXISTS][list(numbers.values())]))
            waiting = set(compress(numbers, columns[WAITS][list(numbers.values())]))
        paths = set().union(*changed.values())
        self._fields = [
            each
            for each in self._valued
            if each.name in filling or documents.is_affected(index, each, paths)
        ]
        found = documents.read_values(index, keys, self._fields)
        if found.keys() != indexed and len(self._fields) < len(self._valued):
            self._fields = self._valued
            found = documents.read_values(index, keys, self._fields)
        new = [key for key in found if key not in numbers]
        numbers.update(zip(new, range(size, size + len(new)), strict=True))
        rows = [
            _Row(key, numbers[key], found.get(key))
            for key in sorted(numbers, key=numbers.__getitem__)
        ]

        @cache
        def texts_of(paths: frozenset[str]) -> list[bool]:
            return [documents.is_affected(index, text, paths) for text in index.texts]

        touched = []
        for row in rows:
            wanted = texts_of(frozenset(changed[row.key] if row.key in indexed else [""]))
            if row.values is not None and any(wanted):
                touched.append((row, wanted))
                row.is_deferred = row.key in waiting
        self._read_texts([pair for pair in touched if not pair[0].is_deferred])
        return rows

    def _read_texts(self, touched: list[tuple[_Row, list[bool]]]) -> None:
        read = volume = 0
        for some in chunked(touched, READ_AT_ONCE):
            rows = [row for row, _ in some]
            wanted = np.array([flags for _, flags in some]).T
            places = np.flatnonzero(wanted.any(axis=1)).tolist()
            texts = [self._index.texts[place] for place in places]
            found = documents.read_texts(self._index, [row.key for row in rows], texts)
            numbers = np.array([row.number for row in rows])
            digests, lengths = (
                each.T.tolist() for each in self._reader.texts.describe(numbers, wanted)
            )
            for (row, flags), old, old_lengths in zip(some, digests, lengths, strict=True):
                for place, text in zip(places, found.get(row.key, ()), strict=False):
                    read += len(text)
                    if flags[place] and analysis.digest(text) != old[place]:
                        row.texts[place] = text
                        row.volumes[place] = len(text) + BYTES_A_WORD * old_lengths[place]
                if row.volume > MOST_ROW_VOLUME:
                    read -= analysis.volume((row.number, row.texts))
                    row.defer(keeping=SHORT_VOLUME)
                volume += row.volume
            if read > MOST_READ or volume > MOST_VOLUME:
                for row, _ in touched:
                    row.defer()
                break

    def _within_cost(self, rows: Sequence[_Row]) -> Iterator[Write]:
        write = self._write(rows)
        # One row may take longer, since the other way is to keep its author waiting.
        if write.moves.cost <= MOST_COST * (1 if rows[1:] else 2):
            yield write
        elif len(rows) > 1:
            parts = write.moves.cost // MOST_COST + 1
            for some in chunked(rows, max(len(rows) // parts, 1)):
                yield from self._within_cost(some)
        else:
            if rows[0].texts:
                rows[0].defer(keeping=SHORT_VOLUME)
            yield self._write(rows)

    def _write(self, rows: Sequence[_Row]) -> Write:
        reader, columns = self._reader, self._reader.columns
        numbers = np.array([row.number for row in rows])
        write = Write(
            change_of(numbers.tolist(), {row.key: row.values for row in rows}, self._fields)
        )
        change = write.change
        with reader.lock:
            columns.make_room(rows[-1].number + 1)
            self._move_between_lookups(write, numbers)
            waits, lengths, texts = columns[WAITS][numbers], columns[LENGTHS][numbers], reader.texts
            # A field that this process does not know of is about to fall behind.
            known = set(self._signatures.items())
            if not known.issuperset(columns.fields.items()):
                change.fields = dict(known.intersection(columns.fields.items()))
        if any(deferred := [row.is_deferred for row in rows]):
            change.columns[WAITS] = (waits + deferred).tolist()
        if edited := [(row.number, row.texts) for row in rows if row.texts]:
            write.segment = analysis.analyse(edited, len(self._index.texts))
            gained = differences.add_moves(write.moves, texts, reader.layout, write.segment)
            lengths[[bool(row.texts) for row in rows]] += gained
            change.columns[LENGTHS] = lengths.tolist()
        return write

    def _move_between_lookups(self, write: Write, rows: Integers) -> None:
        columns, change, moves = self._reader.columns, write.change, write.moves
        existed = columns[EXISTS][rows].tolist()
        for row, before, after in zip(change.rows, existed, change.columns[EXISTS], strict=True):
            if before != after:
                moves[terms.EVERYTHING, after].append(row)
        write.dense.add(terms.EVERYTHING)
        for name, values in list(change.lookups.items()):
            if (stored := columns.values(name, rows)) == values:
                del change.lookups[name]
                continue
            for row, old, new in zip(change.rows, stored, values, strict=True):
                if old != new:
                    left, joined = _lookup_terms(name, old), _lookup_terms(name, new)
                    for term in left ^ joined:
                        moves[term, term in joined].append(row)
                    if name in self._index.broad:
                        write.dense |= joined


def _lookup_terms(field: str, values: Values) -> set[str]:
    return set() if values is None else {terms.lookup(field, each) for each in values or (None,)}

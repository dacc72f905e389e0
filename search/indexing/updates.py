"""The writes that bring some rows of the index into line with SQL.

Only the fields that a change may have touched are read. Lookups and numbers are always written at
once. Texts that would keep their writer waiting are put off until a backfill, and the very largest
until a rebuild.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from more_itertools import chunked, constrained_batches

from search.arrays import Integers
from search.indexing import analysis, differences, documents
from search.schema import Index, Lookup, Number
from search.store.columns import EXISTS, LENGTHS, WAITS, Wait, measure_column
from search.store.reader import Reader
from search.store.redis import terms
from search.store.redis.feed import Change, Key, Values
from search.store.redis.writer import MOST_COST, Moves, Write
from search.store.segments.segment import SegmentInfo
from search.text.languages import Content
from search.text.lexicon import is_spelt

# Volumes of text, in bytes, with those of the texts that are replaced.
WRITE_VOLUME = 60_000
SHORT_VOLUME = 2_000  # Such as a title, which need not wait for a huge description.
MOST_ROW_VOLUME = 400_000
MOST_VOLUME = 600_000
MOST_READ = 8_000_000
BYTES_A_WORD = 7
READ_AT_ONCE = 200
# Of one segment in a backfill, which keeps other writers waiting for a second or so.
MOST_BACKFILL_VOLUME = 2_000_000
MOST_BACKFILL_COST = 50 * MOST_COST
MOST_NEW_WORDS = 40_000
"""Every reader works out their sounds, at 25 microseconds each."""

Changed = Mapping[Key, Collection[str]]
"""For each row, the paths that may have changed."""


@dataclass(slots=True)
class _Row:
    key: Key
    number: int
    values: list[Any] | None
    """None if it no longer exists."""
    wait: int
    texts: dict[int, Content] = field(default_factory=dict)
    volumes: dict[int, int] = field(default_factory=dict)

    @property
    def volume(self) -> int:
        return sum(map(self.volumes.__getitem__, self.texts))

    def put_off(self, until: Wait, keeping: int = 0) -> None:
        """Its texts, but for those of less than this volume."""
        self.texts = {n: text for n, text in self.texts.items() if self.volumes[n] < keeping}
        self.wait = until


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

    def __init__(self, index: Index, reader: Reader, *, is_backfill: bool = False) -> None:
        self._index, self._reader, self._is_backfill = index, reader, is_backfill
        self._later = Wait.REBUILD if is_backfill else Wait.BACKFILL
        self._most_volume = MOST_BACKFILL_VOLUME if is_backfill else MOST_ROW_VOLUME
        self._valued, self._signatures = index.valued, index.signatures
        self._fields: Sequence[Lookup | Number] = ()

    def writes(self, changed: Changed, filling: Collection[str] = ()) -> Iterator[Write]:
        """The fields that are `filling` are read whether or not they changed."""
        if not (rows := self._read(changed, filling)):
            yield Write()  # Another sync may have read these rows before they were deleted.
        volume = MOST_VOLUME if self._is_backfill else WRITE_VOLUME
        for some in constrained_batches(rows, volume, None, lambda row: row.volume, False):
            yield from self._within_cost(some)

    def _read(self, changed: Changed, filling: Collection[str]) -> list[_Row]:
        index, columns, keys = self._index, self._reader.columns, list(changed)
        with self._reader.lock:
            numbers, size = dict(columns.numbers(keys)), columns.size
            indexed = set(compress(numbers, columns[EXISTS][list(numbers.values())]))
            waits = {key: columns[WAITS].item(number) for key, number in numbers.items()}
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
            _Row(key, numbers[key], found.get(key), waits.get(key, Wait.NOTHING))
            for key in sorted(numbers, key=numbers.__getitem__)
        ]

        @cache
        def texts_of(paths: frozenset[str]) -> list[bool]:
            return [documents.is_affected(index, text, paths) for text in index.texts]

        touched = []
        for row in rows:
            wanted = texts_of(frozenset(changed[row.key] if row.key in indexed else [""]))
            if any(wanted) and row.wait != Wait.REBUILD:
                if row.values is not None:
                    touched.append((row, texts_of(frozenset([""])) if row.wait else wanted))
                row.wait = Wait.NOTHING
        self._read_texts(touched)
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
                    read += len(text.utf8)
                    if flags[place] and analysis.digest(text) != old[place]:
                        row.texts[place] = text
                        row.volumes[place] = len(text.utf8) + BYTES_A_WORD * old_lengths[place]
                if row.volume > self._most_volume:
                    read -= analysis.volume((row.number, row.texts))
                    row.put_off(self._later, keeping=SHORT_VOLUME)
                volume += row.volume
            if (read > MOST_READ or volume > MOST_VOLUME) and not self._is_backfill:
                for row, _ in touched:
                    row.put_off(Wait.BACKFILL)
                break

    def _within_cost(self, rows: Sequence[_Row]) -> Iterator[Write]:
        write = self._write(rows)
        # One row may take longer, since the other way is to keep its author waiting.
        if write.moves.cost <= MOST_COST * (1 if rows[1:] else 2):
            yield write
        elif self._is_backfill and _is_bearable(write.moves):
            # Until the last step, the rows' sets are neither old nor new.
            halfway = {WAITS: [int(Wait.REBUILD)] * len(rows)}
            yield Write(Change(write.change.rows, write.change.keys, columns=halfway))
            yield from (Write(moves=step) for step in write.moves.steps())
            yield replace(write, moves=Moves())
        elif len(rows) > 1:
            parts = write.moves.cost // MOST_COST + 1
            for some in chunked(rows, max(len(rows) // parts, 1)):
                yield from self._within_cost(some)
        else:
            if rows[0].texts:
                rows[0].put_off(self._later, keeping=SHORT_VOLUME)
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
        if waits.any() or any(row.wait for row in rows):
            change.columns[WAITS] = [int(row.wait) for row in rows]
        if edited := [(row.number, row.texts) for row in rows if row.texts]:
            write.segment = analysis.analyse(edited, len(self._index.texts))
            change.segment = SegmentInfo.of_edit(write.segment)[:]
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


def _is_bearable(moves: Moves) -> bool:
    words = sum(is_spelt(term.removeprefix(terms.WORD)) for term, _ in moves)
    return moves.cost <= MOST_BACKFILL_COST and words <= MOST_NEW_WORDS


def _lookup_terms(field: str, values: Values) -> set[str]:
    return set() if values is None else {terms.lookup(field, each) for each in values or (None,)}

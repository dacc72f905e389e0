"""Collect which rows are in which numbered sets, at three bytes a pair until they are asked for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Integers, distinct, ranges

MOST_TEXTS = 8


class Postings(NamedTuple):
    """Every set's rows, end to end."""

    edges: list[int]
    rows: Integers
    texts: Integers
    """Beside each row, a bit for each of its texts that put it in the set."""

    def of(self, sets: Sequence[int]) -> Integers:
        """The rows that are in any of these."""
        if len(sets) == 1:
            return self.rows[self.edges[sets[0]] : self.edges[sets[0] + 1]]
        return _each_once(self._gather(self.rows, sets))

    def by_text(self, sets: Sequence[int], count: int) -> Iterator[Integers]:
        """The same for each text apart."""
        rows, texts = self._gather(self.rows, sets), self._gather(self.texts, sets)
        return (_each_once(rows[texts & 1 << text != 0]) for text in range(count))

    def _gather(self, values: Integers, sets: Sequence[int]) -> Integers:
        edges = self.edges
        return np.concatenate([values[edges[each] : edges[each + 1]] for each in sets])


class _Batch(NamedTuple):
    sets: Integers
    sizes: Integers
    places: Integers
    texts: Integers
    numbers: Integers


class Pairs:
    def __init__(self) -> None:
        self._batches: list[_Batch] = []

    def add(self, sets: Integers, sources: Integers, numbers: Integers) -> None:
        """Each source is a place in the batch's row `numbers`, times MOST_TEXTS, plus a text's."""
        if not len(sets):
            return
        found = distinct(sets * (MOST_TEXTS << 16) + sources)
        pairs = found // MOST_TEXTS
        firsts = _starts(pairs)
        texts = np.bitwise_or.reduceat(1 << (found % MOST_TEXTS).astype(np.uint8), firsts)
        pairs = pairs.take(firsts)
        starts = _starts(pairs >> 16)
        which, sizes = pairs.take(starts) >> 16, np.diff(starts, append=len(pairs))
        compact = which.astype(np.int32), sizes.astype(np.int32), pairs.astype(np.uint16)
        self._batches.append(_Batch(*compact, texts, numbers))

    def postings(self, sets: int) -> Postings:
        """This empties the collection."""
        totals = np.zeros(sets + 1, np.int64)
        for batch in self._batches:
            totals[batch.sets + 1] += batch.sizes
        filled = totals.cumsum()
        whole = Postings(
            filled.tolist(), np.empty(filled[-1], np.int32), np.empty(filled[-1], np.uint8)
        )
        while self._batches:
            batch = self._batches.pop(0)
            spots = ranges(filled[batch.sets], batch.sizes)
            whole.rows[spots], whole.texts[spots] = batch.numbers[batch.places], batch.texts
            filled[batch.sets] += batch.sizes
        return whole


def _starts(values: Integers) -> Integers:
    """Of each run of equal values."""
    return np.flatnonzero(np.diff(values, prepend=-1) != 0)


def _each_once(rows: Integers) -> Integers:
    if len(rows) < 1_000:
        return distinct(rows)
    present = np.zeros(rows.max() + 1, bool)
    present[rows] = True
    return np.flatnonzero(present)

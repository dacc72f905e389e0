"""Find one page of the matches in order, without sorting the rest."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.arrays import Floats, Integers
from search.matching.context import Context
from search.matching.division import least_values
from search.query.tree import Sort
from search.schema import Index
from search.store.columns import Columns

SortKey = Callable[[Integers], NDArray[Any]]
"""Gives, for some rows, values whose ascending order is the one wanted."""

FEW = 100
SAMPLE = 256


def page(
    index: Index,
    columns: Columns,
    rows: Integers,
    scores: Floats | None,
    sort: Sequence[SortKey],
    wanted: range,
) -> Integers:
    """By score, if there is one, and then as sorted. With no sort, the latest come first."""
    start, stop = wanted.start, min(wanted.stop, len(rows))
    if start >= stop:
        return rows[:0]
    keys = [*sort, columns.tie_breakers]
    if index.recency and not sort:
        latest = _key(columns.measure(index.recency), descending=True)
        keys = [latest, lambda rows: ~columns.tie_breakers(rows)]
    if scores is None:
        return _window(rows, keys[0](rows), keys[1:], start, stop)
    return _window(rows, -scores, keys, start, stop)


def sort_keys(context: Context, sort: Sequence[Sort]) -> list[SortKey]:
    index, columns = context.index, context.reader.columns

    def by(field: str, descending: bool) -> SortKey:
        if field in context.grammar.derived:
            return _key(least_values(context, field), descending)
        is_measure = field in index.measures or field in context.grammar.numbers
        if is_measure and field not in context.grammar.lookups:
            return _key(context.measure(field), descending)
        codes, key = columns.codes(field), _key(columns.lookups.sort_keys(field), descending)
        return lambda rows: key(codes.take(rows))

    return [by(each, way) for name, way in sort for each in index.sorts.get(name, (name,))]


def _key(column: Floats, descending: bool) -> SortKey:
    def key(rows: Integers) -> Floats:
        values = column.take(rows)
        return np.fmin(-values if descending else values, np.inf)  # Empty values go last.

    return key


def _window(
    rows: Integers, values: NDArray[Any], later: list[SortKey], start: int, stop: int
) -> Integers:
    """Quickselect, three ways, so that many equal values cost one step and not many."""
    if len(rows) <= FEW + 2 * (stop - start):
        return rows.take(np.lexsort([*(key(rows) for key in later[::-1]), values])[start:stop])
    sample = np.sort(values[:: len(rows) // SAMPLE + 1])
    if start + stop < len(rows):
        pivot = sample[min(stop * len(sample) // len(rows) + 1, len(sample) - 1)]
    else:
        pivot = sample[max(start * len(sample) // len(rows) - 1, 0)]
    pieces = []
    for compare in (np.less, np.equal, np.greater):
        if stop <= 0:
            break
        chosen = compare(values, pivot)
        size = int(np.count_nonzero(chosen))
        if start < size:
            places = chosen.nonzero()[0]
            part, edges = rows.take(places), (max(start, 0), min(stop, size))
            if compare is np.equal and later:
                pieces.append(_window(part, later[0](part), later[1:], *edges))
            else:
                pieces.append(_window(part, values.take(places), later, *edges))
        start, stop = start - size, stop - size
    return np.concatenate(pieces)

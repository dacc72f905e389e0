"""Group the matches by a lookup or by month."""

from datetime import date, datetime, tzinfo
from typing import NamedTuple

import numpy as np

from search.arrays import Integers
from search.query.ranges import microseconds
from search.store.columns import Columns


class Group(NamedTuple):
    """Rows without a number count towards `count` alone."""

    value: str | None
    count: int  # type: ignore[assignment]
    sum: float = 0.0
    average: float | None = None
    minimum: float | None = None
    maximum: float | None = None


def groups(columns: Columns, rows: Integers, by: str, of: str | None) -> list[Group]:
    """The largest first: by sum, then by count. A row with several values is in each's group."""
    codes = columns.codes(by).take(rows)
    lookups, order = columns.lookups, columns.lookups.order
    size = len(order.places)
    counts = lookups.count(codes)
    numbers = columns.measure(of).take(rows) if of else np.full(len(rows), np.nan)
    given = ~np.isnan(numbers)
    values, lengths = lookups.spread(codes[given])
    numbers = numbers[given].repeat(lengths)
    sums, known = np.bincount(values, numbers, size), np.bincount(values, minlength=size)
    lowest, highest = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(lowest, values, numbers)
    np.maximum.at(highest, values, numbers)

    shown = np.flatnonzero((order.fields == lookups.names.index(by)) & (counts > 0))
    shown = shown[np.lexsort([order.places[shown], -counts[shown], -sums[shown]])]
    table = (each[shown].tolist() for each in (order.places, counts, known, sums, lowest, highest))
    return [
        Group(order.spellings[place], count, *((total, total / n, low, high) if n else ()))
        for place, count, n, total, low, high in zip(*table, strict=True)
    ]


def by_month(columns: Columns, rows: Integers, field: str, zone: tzinfo) -> list[tuple[date, int]]:
    """Every month from the first to the last, also those with no rows."""
    moments = np.sort(columns.measure(field).take(rows))
    moments = moments[~np.isnan(moments)]
    if not len(moments):
        return []
    first, last = (_month(moment, zone) for moment in (moments[0], moments[-1]))
    starts = [datetime(n // 12, n % 12 + 1, 1, tzinfo=zone) for n in range(first, last + 1)]
    edges = moments.searchsorted([microseconds(start) for start in starts[1:]])
    counts = np.diff([0, *edges, len(moments)]).tolist()
    return [(start.date(), count) for start, count in zip(starts, counts, strict=True)]


def _month(moment: float, zone: tzinfo) -> int:
    # A day is kept clear of each end of the calendar, which a time zone could overstep.
    day = datetime.fromtimestamp(min(max(moment / 1e6, -62135510400), 253402214400), zone)
    return day.year * 12 + day.month - 1

"""Group the matches by a field or by month."""

from datetime import date, datetime, tzinfo
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers
from search.matching.context import Context
from search.matching.division import Division
from search.query.ranges import microseconds


class Group(NamedTuple):
    """Rows without a number count towards `count` alone."""

    value: str | None
    count: int  # type: ignore[assignment]
    sum: float = 0.0
    average: float | None = None
    minimum: float | None = None
    maximum: float | None = None


def groups(context: Context, rows: Integers, division: Division, of: str | None) -> list[Group]:
    """In the order of their values. A row with several values is in each's group."""
    places, values, spellings = division
    size = len(spellings)
    counts = np.bincount(values, minlength=size)
    numbers = context.measure(of).take(rows).take(places) if of else np.zeros(0)
    given = np.flatnonzero(~np.isnan(numbers))
    values, numbers = values.take(given), numbers.take(given)
    sums, known = np.bincount(values, numbers, size), np.bincount(values, minlength=size)
    lowest, highest = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(lowest, values, numbers)
    np.maximum.at(highest, values, numbers)

    shown = np.flatnonzero(counts)
    table = (each.take(shown).tolist() for each in (counts, known, sums, lowest, highest))
    return [
        Group(spellings[value], count, total, total / n, low, high)
        if n
        else Group(spellings[value], count)
        for value, count, n, total, low, high in zip(shown.tolist(), *table, strict=True)
    ]


def by_month(moments: Floats, zone: tzinfo) -> list[tuple[date, int]]:
    """Every month from the first to the last, also those with no rows."""
    moments = np.sort(moments[~np.isnan(moments)])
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

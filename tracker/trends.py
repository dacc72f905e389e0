"""How many of a query's matches were created, closed and open over time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError

from search.arrays import Floats, Integers
from search.query.ranges import microseconds
from search.searcher import Searcher
from tracker import limits
from tracker.search_index.derived import CLOSED

Step = Literal["day", "week", "month", "year"]
DAY = timedelta(days=1)
FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(2999, 12, 31)
DAYS: dict[Step, float] = {"day": 1, "week": 7, "month": 30.4, "year": 365}


class Point(NamedTuple):
    first: date
    last: date
    created: int
    closed: int
    open: int
    """At its end."""


@dataclass
class Trend:
    points: list[Point]
    step: Step
    undated: int
    """Closed items with no date. They count as created, and never as open or closed."""
    times_to_close: tuple[timedelta, timedelta] | None
    """The median and the 90th percentile, of the items that closed in this time."""


def trend(
    searcher: Searcher,
    query: str,
    zone: tzinfo,
    step: Step | None = None,
    start: date | None = None,
    end: date | None = None,
    *,
    most: int = limits.TREND_POINTS,
    reaching: date | None = None,
) -> Trend:
    """It runs from the first event to the last, in the finest step that gives few enough points.

    With no `end`, it goes on to the day that it should be `reaching`.
    """
    created, closed, is_closed = searcher.columns(query, ["created", "closed", CLOSED])
    is_dated = is_closed & ~np.isnan(closed)
    undated = created[is_closed & ~is_dated]
    opened, closings = created[is_dated], closed[is_dated]
    if not (len(created) or (start and end)):
        return Trend([], step or "month", 0, None)
    last = end or max(
        _day(max(created.max(), closings.max(initial=-np.inf)), zone),
        start or FIRST_DAY,
        min(reaching or FIRST_DAY, LAST_DAY),
    )
    first = start or min(_day(created.min(), zone), last)
    if not FIRST_DAY <= first <= last <= LAST_DAY:
        raise ValidationError("The start must not be after the end, and both from 1900 to 2999.")
    fitting = (name for name, days in DAYS.items() if (last - first).days / days < most - 2)
    step = step or next(fitting, "year")
    starts = list(islice(_starts(start or _aligned(first, step), last, step), most + 1))
    if len(starts) > most:
        raise ValidationError(f"That is more than {most:,} points. Choose a longer step.")
    days = [*starts, last + DAY]
    edges = [microseconds(datetime.combine(day, time(), zone)) for day in days]

    def before_edges(moments: Floats) -> Integers:
        places = np.searchsorted(edges, moments, side="right")
        return np.bincount(places, minlength=len(edges))[: len(edges)].cumsum()

    made, done = before_edges(created), before_edges(closings)
    # As `open-on:` has it, an item that closed before it was created was never open.
    early = closings < opened
    never_open = before_edges(np.append(undated, opened[early])) - before_edges(closings[early])
    counts = np.array([np.diff(made), np.diff(done), (made - done - never_open)[1:]]).T.tolist()
    waits = np.maximum(closings - opened, 0)[(closings >= edges[0]) & (closings < edges[-1])]
    times = None
    if len(waits):
        median, most_of_them = np.percentile(waits, [50, 90]).tolist()
        times = timedelta(microseconds=median), timedelta(microseconds=most_of_them)
    points = [Point(a, b - DAY, *each) for a, b, each in zip(days, days[1:], counts, strict=False)]
    return Trend(points, step, len(undated), times)


def _starts(first: date, last: date, step: Step) -> Iterator[date]:
    """Weeks run from the first day. Months and years are the calendar's."""
    day = first
    while day <= last:
        yield day
        if step in ("day", "week"):
            day += DAY * DAYS[step]
        else:  # Any day of the next one leads to its start.
            day = _aligned(_aligned(day, step) + DAY * (DAYS[step] + 2), step)


def _aligned(day: date, step: Step) -> date:
    if step == "week":
        return day - DAY * day.weekday()
    return day if step == "day" else day.replace(day=1, month=1 if step == "year" else day.month)


def _day(moment: float, zone: tzinfo) -> date:
    seconds = min(max(moment / 1e6, -2_208_800_000), 32_503_500_000)  # Within the days allowed.
    return datetime.fromtimestamp(seconds, zone).date()

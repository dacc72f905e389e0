"""How many of a query's matches were created, closed and open over time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from math import inf
from typing import Literal, NamedTuple, Self

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils import timezone

from search.arrays import Floats, Integers
from search.query.ranges import microseconds
from search.query.tree import NOTHING, Among, And, Is, Node, Not, Query, all_of
from search.searcher import Searcher
from tracker import limits, spans
from tracker.models import Item, Milestone
from tracker.permissions import Actor
from tracker.search_index.derived import CLOSED
from tracker.spans import Span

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


@dataclass
class Subject:
    """What a trend is of: a query's matches, or a milestone's items as they came and went."""

    viewer: Actor
    query: Query
    """Without the clauses that name the milestone."""
    name: str = ""
    """The milestone, as `was-in:` takes it."""
    milestones: Sequence[Milestone] = ()
    """Several projects may have one of that name."""

    @classmethod
    def of(cls, viewer: Actor, query: Query) -> Self:
        named = {
            c.field: c for c in query.clauses if isinstance(c, Is) and c.value and not c.prefix
        }
        if not (asked := named.get("was-in") or named.get("milestone")):
            return cls(viewer, query)
        project = named.get("project")
        name = f"{project.value}/{asked.value}" if project else str(asked.value)
        if not (milestones := spans.milestones_called(viewer, name)):
            return cls(viewer, query)
        rest = all_of(each for each in query.clauses if each not in (asked, project))
        return cls(viewer, query.edited(root=rest), name, milestones)

    def within(self, *clauses: Node, day: str = "") -> Query:
        """Finds its items as of a day, or of the end, that also meet these clauses."""
        members = [Is("was-in", f"{self.name}@{day}" if day else self.name)] if self.name else []
        return self.query.edited(root=all_of([*clauses, *members, self.query.root]))


def trend(
    searcher: Searcher,
    subject: Subject,
    zone: tzinfo,
    step: Step | None = None,
    start: date | None = None,
    end: date | None = None,
    *,
    most: int = limits.TREND_POINTS,
    reaching: date | None = None,
) -> Trend:
    """It runs from the first event until today, in the finest step that gives few enough points.

    A milestone's runs from its start until its closing. With no `end`, an open one's goes on to the
    day that it should be `reaching`.
    """
    created, closed, is_closed = searcher.columns(subject.within(), ["created", "closed", CLOSED])
    is_dated = is_closed & ~np.isnan(closed)
    opened, closings = created[is_dated], closed[is_dated]
    joined, starts, ends = _open_times(searcher, subject)
    if not (len(joined) or (start and end)):
        return Trend([], step or "month", 0, None)

    milestones, closing = subject.milestones, spans.closing_of(subject.milestones)
    latest = max(joined.max(initial=-inf), closings.max(initial=-inf))
    if not (milestones and all(each.is_closed for each in milestones)):
        final = max(_day(latest, zone), timezone.localdate(timezone=zone), reaching or FIRST_DAY)
    else:  # An import does not say when it was closed.
        final = _day(latest if closing == inf else closing, zone)
    planned = min((each.start for each in milestones if each.start), default=None)
    last = end or min(max(final, start or FIRST_DAY), LAST_DAY)
    first = start or min(max(planned or _day(joined.min(), zone), FIRST_DAY), last)
    if not FIRST_DAY <= first <= last <= LAST_DAY:
        raise ValidationError("The start must not be after the end, and both from 1900 to 2999.")
    fitting = (name for name, days in DAYS.items() if (last - first).days / days < most - 2)
    step = step or next(fitting, "year")
    days = list(
        islice(
            _starts(first if start or milestones else _aligned(first, step), last, step), most + 1
        )
    )
    if len(days) > most:
        raise ValidationError(f"That is more than {most:,} points. Choose a longer step.")
    days.append(last + DAY)
    edges = np.minimum([microseconds(datetime.combine(day, time(), zone)) for day in days], closing)

    def before_edges(moments: Floats) -> Integers:
        places = np.searchsorted(edges, moments, side="right")
        return np.bincount(places, minlength=len(edges))[: len(edges)].cumsum()

    flows = (np.diff(before_edges(moments)) for moments in (created, closings))
    counts = np.array([*flows, (before_edges(starts) - before_edges(ends))[1:]]).T.tolist()
    waits = np.maximum(closings - opened, 0)[(closings >= edges[0]) & (closings < edges[-1])]
    times = None
    if len(waits):
        median, most_of_them = np.percentile(waits, [50, 90]).tolist()
        times = timedelta(microseconds=median), timedelta(microseconds=most_of_them)
    points = [Point(a, b - DAY, *each) for a, b, each in zip(days, days[1:], counts, strict=False)]
    return Trend(points, step, int((is_closed & ~is_dated).sum()), times)


def _open_times(searcher: Searcher, subject: Subject) -> tuple[Floats, Floats, Floats]:
    """When the items joined, and the starts and the ends of the times for which they were open.

    The index knows that of most items. History is read for the others.
    """
    if subject.milestones:
        items = spans.ever_in(subject.viewer, subject.milestones)
        lives = list(spans.stays(subject.viewer, subject.milestones))
        gaps = spans.earlier_closings(Q(item__in=items))
    else:
        gaps = spans.earlier_closings()
        items = Item.objects.filter(pk__in=spans.reopenings().values("item"))
        lives = [Span(pk, microseconds(t), inf) for pk, t in items.values_list("pk", "created")]
    in_history, root = (
        Among("in history", frozenset(each.item for each in lives)),
        subject.query.root,
    )
    matches = {*searcher.search(And((root, in_history)), limit=None).pks} if lives else set()
    lives = [each for each in lives if each.item in matches]
    read = np.array([*spans.while_open(items, lives, gaps)]).reshape(-1, 3)

    others = NOTHING if subject.milestones else And((root, Not(in_history)))
    created, closed, is_closed = searcher.columns(others, ["created", "closed", CLOSED])
    closed = np.where(is_closed, closed, inf)
    was_open = created <= closed  # Not one that has no closing date, as `open-on:` has it.
    joined = np.append(created, [each.start for each in lives])
    return joined, np.append(created[was_open], read[:, 1]), np.append(closed[was_open], read[:, 2])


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

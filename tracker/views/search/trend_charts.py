"""The charts of a trend, and a milestone's burn-down. Each point links to the items it counts."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone

from search.query.tree import Not, Range
from tracker import trends
from tracker.fields.kinds import spelt_day
from tracker.search_index.derived import CLOSED
from tracker.views.jinja import url
from tracker.views.search.charts import day_of
from tracker.views.search.page import CompletedSearch, Context
from tracker.views.search.rank import Rank

POINTS, MOST_POINTS = 140, 800  # with the automatic step, and with one that was chosen
MOST_TICKS = 7
ANY_DAY = "0001-01-01"


class Column(NamedTuple):
    point: trends.Point
    name: str
    days: str
    """As a query spells them."""
    tick: str


def show(chart: dict[str, str], search: CompletedSearch) -> Context:
    today, viewer = timezone.localdate(), search.request.user
    subject = trends.Subject.of(viewer, search.results.as_listed)
    linked = trends.Subject(viewer, search.results.query) if search.results.close_total else subject
    milestone = subject.milestones[-1] if subject.milestones else None
    step: Any = None if chart["step"] == "auto" else chart["step"]
    due = milestone.due if milestone else None
    try:
        trend = trends.trend(
            search.searcher,
            subject,
            timezone.get_current_timezone(),
            step,
            day_of(chart["start"]),
            day_of(chart["end"]),
            most=MOST_POINTS if step else POINTS,
            reaching=due,
        )
    except ValidationError as error:
        return {"trend_problem": error.message}
    points, every = trend.points, -(-len(trend.points) // MOST_TICKS)
    names = [_name(point.first, trend.step) for point in points]
    columns = [
        Column(point, name, f"{point.first}..{point.last}", "" if place % every else name)
        for place, (point, name) in enumerate(zip(points, names, strict=True))
    ]
    spell = search.searcher.to_text
    past = [point for point in points if point.first <= today]
    return {
        "trend": trend,
        "columns": columns,
        "past": len(past),
        "busiest": max((max(each.created, each.closed) for each in points), default=0) or 1,
        "fullest": max((each.open for each in points), default=0) or 1,
        "milestone": milestone,
        "due_place": next(
            (n for n, p in enumerate(points) if due and p.first <= due <= p.last), None
        ),
        "link": {
            name: _link(
                spell(linked.within(Range(name, ANY_DAY, ANY_DAY), day=day)), search.params.rank
            )
            for name, day in (("created", ""), ("closed", ""), ("open-on", ANY_DAY))
        },
        "undated_query": spell(linked.within(CLOSED, Not(Range("closed")))),
    }


def _name(first: date, step: str) -> str:
    if step in ("day", "week"):
        return spelt_day(first)
    return f"{first:%Y}" if step == "year" else f"{first:%b %Y}"


def _link(query: str, rank: Rank) -> Callable[[object], str]:
    """Gives the address of that query with some days in it. Printing each anew would be slow."""
    parts = url("search", q=query, rank=rank.lasting).split(ANY_DAY)
    return lambda days: str(days).join(parts)

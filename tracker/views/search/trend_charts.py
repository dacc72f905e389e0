"""The charts of a trend, and a milestone's burn-down. Each point links to the items it counts."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from search.query.printer import to_text
from search.query.tree import Is, Node, Not, Range, all_of
from tracker import permissions, trends
from tracker.fields.kinds import spelt_day
from tracker.models import Milestone
from tracker.search_index.derived import CLOSED
from tracker.views.search.page import CompletedSearch, Context

POINTS, MOST_POINTS = 140, 800  # with the automatic step, and with one that was chosen
MOST_TICKS = 7


class Column(NamedTuple):
    point: trends.Point
    name: str
    days: str
    """As a query spells them."""
    tick: str


def day_of(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text)
    return None


def show(chart: dict[str, str], search: CompletedSearch) -> Context:
    today, milestone = timezone.localdate(), _milestone(search)
    step: Any = None if chart["step"] == "auto" else chart["step"]
    due = milestone.due if milestone else None
    try:
        trend = trends.trend(
            search.searcher,
            search.params.text,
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
        "link": _links(search),
        "undated_query": _within(search, all_of([CLOSED, Not(Range("closed"))])),
    }


def _milestone(search: CompletedSearch) -> Milestone | None:
    """The one that the query is about, if it is about one."""
    named = {
        each.field: each.value for each in search.results.query.clauses if isinstance(each, Is)
    }
    if not (name := named.get("milestone")):
        return None
    projects = permissions.visible_projects(search.request.user)
    if key := named.get("project"):
        projects = projects.filter(key=key.upper())
    return Milestone.objects.filter(project__in=projects, name__iexact=name).order_by("-pk").first()


def _name(first: date, step: str) -> str:
    if step in ("day", "week"):
        return spelt_day(first)
    return f"{first:%Y}" if step == "year" else f"{first:%b %Y}"


def _within(search: CompletedSearch, clause: Node) -> str:
    query = search.results.query
    return to_text(replace(query, root=all_of([clause, query.root])), search.searcher.grammar)


def _links(search: CompletedSearch) -> tuple[str, str]:
    """What stands before and after a filter in a point's address. Printing each would be slow."""
    before, _, after = _within(search, Range("created")).partition("has:created")
    return f"{reverse('search')}?q={quote_plus(before)}", quote_plus(after)

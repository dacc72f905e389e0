"""Charts of the current query. Each bar links to the items that it counts."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from search.query import editing
from search.query.printer import to_text
from search.query.tree import Range, all_of
from tracker.search_index import item_index
from tracker.views.requests import Request
from tracker.views.search.page import CompletedSearch, Context, render_view

MEASURES = {
    "count": "Count",
    "sum": "Sum",
    "average": "Average",
    "minimum": "Minimum",
    "maximum": "Maximum",
}
DEFAULTS = {"by": "status", "measure": "count", "of": "estimate", "groups": "largest"}
LARGEST_GROUPS = 15
MOST_MONTHS = 240  # Beyond these a bar is a year.
MOST_TICKS = 8


class Period(NamedTuple):
    name: str
    items: int
    query: str
    tick: str


@require_safe
def insights(request: Request) -> HttpResponse:
    options = {
        "by": item_index.grammar.lookups,
        "measure": MEASURES,
        "of": item_index.grammar.numbers,
        "groups": ("all",),
    }
    given = {name: request.GET.get(name, "") for name in options}
    chosen = {
        n: value for n, value in given.items() if value in options[n] and value != DEFAULTS[n]
    }
    controls = {"options": options, "defaults": DEFAULTS, "chart": DEFAULTS | chosen}
    show = partial(_show, DEFAULTS | chosen)
    return render_view(request, "insights", show, choices=chosen, controls=controls)


def _show(chart: dict[str, str], search: CompletedSearch) -> Context:
    text, measure = search.params.text, chart["measure"]
    groups = search.searcher.aggregate(text, by=chart["by"], of=chart["of"])
    groups.sort(
        key=lambda group: (getattr(group, measure) is None, -(getattr(group, measure) or 0))
    )
    shown = groups if chart["groups"] == "all" else groups[:LARGEST_GROUPS]
    narrow = partial(editing.narrow, text, item_index.grammar, chart["by"])
    return {
        "bars": [(group, narrow(group.value)) for group in shown],
        "has_numbers": any(group.average is not None for group in groups),
        "group_count": len(groups),
        "longest": max((abs(getattr(group, measure) or 0) for group in shown), default=0) or 1,
        **_periods(search),
    }


def _periods(search: CompletedSearch) -> Context:
    months = search.searcher.by_month(search.params.text, "created")
    yearly = len(months) > MOST_MONTHS
    counts: Counter[str] = Counter()
    names = {}
    for month, count in months:
        period = month.isoformat()[: 4 if yearly else 7]
        counts[period] += count
        names[period] = period if yearly else f"{month:%b} {month.year}"
    query = search.results.query
    step = -(-len(counts) // MOST_TICKS)
    periods = []
    for place, (period, count) in enumerate(counts.items()):
        within = replace(query, root=all_of([Range("created", period, period), query.root]))
        tick = "" if place % step else names[period]
        periods.append(Period(names[period], count, to_text(within, item_index.grammar), tick))
    return {"periods": periods, "unit": "year" if yearly else "month"}

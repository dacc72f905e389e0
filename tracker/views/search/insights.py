"""Charts of the current query. Each bar links to the items that it counts."""

from functools import partial

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from search.query import editing
from tracker.search_index import local_searcher
from tracker.views.badges import looks_of
from tracker.views.requests import Request
from tracker.views.search import trend_charts
from tracker.views.search.page import CompletedSearch, Context, render_view

MEASURES = {
    "count": "Count",
    "sum": "Sum",
    "average": "Average",
    "minimum": "Minimum",
    "maximum": "Maximum",
}
STEPS = {"auto": "Automatic", "day": "Day", "week": "Week", "month": "Month", "year": "Year"}
DEFAULTS = {
    "by": "status",
    "measure": "count",
    "of": "estimate",
    "groups": "largest",
    "step": "auto",
    "start": "",
    "end": "",
}
LARGEST_GROUPS = 15


@require_safe
def insights(request: Request) -> HttpResponse:
    searcher = local_searcher(request.user)
    options = {
        "by": searcher.grammar.groups,
        "measure": MEASURES,
        "of": searcher.grammar.numbers,
        "groups": ("all",),
        "step": STEPS,
    }
    given = {name: request.GET.get(name, default) for name, default in DEFAULTS.items()}
    chosen = {
        name: value
        for name, value in given.items()
        if value != DEFAULTS[name]
        and (value in options[name] if name in options else trend_charts.day_of(value))
    }
    controls = {"options": options, "defaults": DEFAULTS, "chart": DEFAULTS | chosen}
    show = partial(_show, DEFAULTS | chosen)
    return render_view(
        request, "insights", show, choices=chosen, controls=controls, searcher=searcher
    )


def _show(chart: dict[str, str], search: CompletedSearch) -> Context:
    searcher, query, measure = search.searcher, search.results.query, chart["measure"]
    groups = searcher.aggregate(query, by=chart["by"], of=chart["of"])
    groups.sort(
        key=lambda group: (getattr(group, measure) is None, -(getattr(group, measure) or 0))
    )
    shown = groups if chart["groups"] == "all" else groups[:LARGEST_GROUPS]
    narrow = partial(editing.narrow, query, chart["by"])
    return {
        "bars": [(group, searcher.to_text(narrow(group.value))) for group in shown],
        "looks": looks_of(search.request.user, chart["by"], (group.value for group in shown)),
        "has_numbers": any(group.average is not None for group in groups),
        "group_count": len(groups),
        "longest": max((abs(getattr(group, measure) or 0) for group in shown), default=0) or 1,
        **trend_charts.show(chart, search),
    }

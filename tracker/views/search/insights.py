"""Charts of the current query. Each bar links to the items that it counts."""

from functools import partial

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from search.query import editing
from search.query.tree import Query, Range, all_of
from tracker.search_index import local_searcher
from tracker.views.badges import looks_of
from tracker.views.requests import Request
from tracker.views.search import trend_charts
from tracker.views.search.charts import DEFAULTS, MEASURES, STEPS, choices_in, day_of
from tracker.views.search.page import CompletedSearch, Context, render_view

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
    chosen = {
        name: value
        for name, value in choices_in(request.GET).items()
        if (value in options[name] if name in options else day_of(value))
    }
    controls = {"options": options, "defaults": DEFAULTS, "chart": DEFAULTS | chosen}
    show = partial(_show, DEFAULTS | chosen)
    return render_view(
        request, "insights", show, choices=chosen, controls=controls, searcher=searcher
    )


def _show(chart: dict[str, str], search: CompletedSearch) -> Context:
    searcher, results, measure = search.searcher, search.results, chart["measure"]
    chart = chart | {"by": results.query.group or chart["by"]}
    first, last = day_of(chart["start"]), day_of(chart["end"])
    period = (
        [Range("created", str(first) if first else None, str(last) if last else None)]
        if first or last
        else []
    )

    def in_period(query: Query) -> Query:
        return query.edited(root=all_of([*period, query.root]), group=None)

    groups = searcher.aggregate(in_period(results.as_listed), by=chart["by"], of=chart["of"])
    groups.sort(
        key=lambda group: (getattr(group, measure) is None, -(getattr(group, measure) or 0))
    )
    shown = groups if chart["groups"] == "all" else groups[:LARGEST_GROUPS]
    narrow = partial(editing.narrow, in_period(results.query), chart["by"])
    return {
        "chart": chart,
        "period": (first, last),
        "bars": [(group, searcher.to_text(narrow(group.value))) for group in shown],
        "looks": looks_of(search.request.user, chart["by"], (group.value for group in shown)),
        "has_numbers": any(group.average is not None for group in groups),
        "group_count": len(groups),
        "longest": max((abs(getattr(group, measure) or 0) for group in shown), default=0) or 1,
        **trend_charts.show(chart, search),
    }

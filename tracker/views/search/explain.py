"""The tree that Redis evaluates for the current query, and why the first rows are first."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from tracker.views.items.walk import PAGE_SIZE
from tracker.views.requests import Request
from tracker.views.search import rows
from tracker.views.search.page import CompletedSearch, Context, render_view


@require_safe
def explain(request: Request) -> HttpResponse:
    return render_view(request, "explain", _show, page_size=PAGE_SIZE)


def _show(search: CompletedSearch) -> Context:
    return {
        "plan": search.searcher.explain(search.results.query),
        "rows": rows.load(search.results.pks, search.request.user),
        "first": (search.params.page - 1) * PAGE_SIZE + 1,
    }

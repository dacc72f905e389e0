"""Why the rows rank as they do, and the tree that Redis evaluates for the query."""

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
    }

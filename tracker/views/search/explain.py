"""The tree that Redis evaluates for the current query."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from tracker.views.requests import Request
from tracker.views.search.page import CompletedSearch, Context, render_view


@require_safe
def explain(request: Request) -> HttpResponse:
    return render_view(request, "explain", _show)


def _show(search: CompletedSearch) -> Context:
    return {"plan": search.searcher.explain(search.params.text)}

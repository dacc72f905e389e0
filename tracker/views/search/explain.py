"""The tree that Redis evaluates for the current query."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from tracker.views.requests import Request
from tracker.views.search.page import Context, Search, answer


@require_safe
def explain(request: Request) -> HttpResponse:
    return answer(request, "explain", _show)


def _show(search: Search) -> Context:
    return {"plan": search.searcher.explain(search.asked.text)}

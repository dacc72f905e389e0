"""The list of matches."""

import math

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from search import QueryError, Unavailable
from tracker.search_index import searcher_for
from tracker.views.items.walk import PAGE_SIZE
from tracker.views.requests import Request
from tracker.views.search import rows, snippets
from tracker.views.search.asking import Asked, whole_number
from tracker.views.search.page import Context, Search, answer


@require_safe
def listing(request: Request) -> HttpResponse:
    return answer(request, "search", _show, page_size=PAGE_SIZE)


def _show(search: Search) -> Context:
    results, page = search.results, search.asked.page
    pks = results.pks
    # After an edit the rows stay where they are, so that the next key acts on the row expected.
    if kept := _kept(search.request):
        pks = kept
    found = rows.load(pks, search.request.user)
    gone = {row.pk for row in found if kept}
    if gone:
        gone.difference_update(search.searcher.search(results.query, limit=None).pks)
    evidence = {}
    if results.highlighter.words:
        evidence = snippets.gather(found, results.query, results.highlighter)
    # Rows that no longer match still take up room, so the last matches may be a page further on.
    last = max(math.ceil((results.total + len(gone)) / PAGE_SIZE), 1)
    return {
        "rows": found,
        "evidence": evidence,
        "unfinished": [pk for pk, each in evidence.items() if each.wanted],
        "gone": gone,
        "first": (page - 1) * PAGE_SIZE + 1,
        "pages": sorted({1, last, *range(max(page - 2, 1), min(page + 2, last) + 1)}),
    }


def _kept(request: Request) -> list[int]:
    pks = map(whole_number, request.GET.getlist("keep")[:PAGE_SIZE])
    return [pk for pk in dict.fromkeys(pks) if pk is not None]


@require_safe
@never_cache
def late_snippets(request: Request) -> HttpResponse:
    """The snippets that lie too deep in their texts for a keystroke to wait for."""
    searcher = searcher_for(request.user, timezone.get_current_timezone())
    try:
        results = searcher.search(Asked.read(request.GET).text, limit=0)
    except (QueryError, Unavailable):
        return HttpResponse(status=204)
    found = rows.load(_kept(request), request.user)
    evidence = snippets.gather(found, results.query, results.highlighter)
    snippets.finish(evidence, results.query, results.highlighter)
    return render(request, "search/late_snippets.html", {"evidence": evidence})

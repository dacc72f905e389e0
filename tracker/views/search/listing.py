"""The list of matches."""

import math
from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from search import QueryError, Unavailable
from tracker.search_index import local_searcher
from tracker.views.items.walk import PAGE_SIZE
from tracker.views.requests import Request
from tracker.views.search import grouped, rows, snippets
from tracker.views.search.page import CompletedSearch, Context, render_view
from tracker.views.search.parameters import Parameters, whole_number


@require_safe
def listing(request: Request) -> HttpResponse:
    return render_view(
        request,
        "search",
        _show,
        page_size=PAGE_SIZE,
        sectioning=partial(grouped.sectioning, as_board=False),
    )


def _show(search: CompletedSearch) -> Context:
    results, page = search.results, search.params.page
    if results.sections:
        return grouped.show(search, results.sections)
    # After an edit the rows stay where they are, so that the next key acts on the row expected.
    kept, lacks, gone = _kept(search.request), results.lacks, set()
    length = snippets.TEXT_START if results.highlighter.words else 0
    found = rows.load(kept or results.pks, search.request.user, results.query.sort, length)
    if kept:
        whole = search.searcher.search(
            results.query, limit=None, close=True, meaning=not search.params.by_words
        )
        lacks, gone = whole.lacks, {row.pk for row in found}.difference(whole.pks)
    # A keystroke's close matches say what they lack, and get their snippets at the next pause.
    highlights, unread = {}, () if search.params.caret is None else lacks
    if results.highlighter.words:
        highlights = snippets.gather(found, results.query, results.highlighter, lacks, unread)
    # Rows that no longer match still take up room, so the last matches may be a page further on.
    last = max(math.ceil((results.listed + len(gone)) / PAGE_SIZE), 1)
    return {
        "rows": found,
        "highlights": highlights,
        "unfinished": [pk for pk, each in highlights.items() if each.missing or pk in unread],
        "gone": gone,
        "kept": kept,
        "lacks": lacks,
        "first": (page - 1) * PAGE_SIZE + 1,
        "pages": search.params.near_pages(last),
    }


def _kept(request: Request) -> list[int]:
    pks = map(whole_number, request.GET.getlist("keep")[:PAGE_SIZE])
    return [pk for pk in dict.fromkeys(pks) if pk is not None]


@require_safe
@never_cache
def late_snippets(request: Request) -> HttpResponse:
    """The snippets that lie too deep in their texts for a keystroke to wait for."""
    searcher = local_searcher(request.user)
    try:
        results = searcher.search(Parameters.read(request.GET).text, limit=0)
    except (QueryError, Unavailable):
        return HttpResponse(status=204)
    found = rows.load(_kept(request), request.user, text_length=snippets.TEXT_START)
    highlights = snippets.gather(found, results.query, results.highlighter, {})
    snippets.finish(highlights, results.query, results.highlighter)
    return render(request, "search/late_snippets.html", {"highlights": highlights})

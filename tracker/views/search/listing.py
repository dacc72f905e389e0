"""The list of matches."""

import math

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from search import QueryError, Unavailable
from tracker.search_index import local_searcher
from tracker.views.items.walk import PAGE_SIZE
from tracker.views.requests import Request
from tracker.views.search import rows
from tracker.views.search.grouped import Grouping
from tracker.views.search.page import CompletedSearch, Context, render_view
from tracker.views.search.parameters import Parameters, kept_pks
from tracker.views.search.snippets import TEXT_START, Snippets


@require_safe
def listing(request: Request, **opened: object) -> HttpResponse:
    """`opened` is the context of an item that covers the list."""
    grouping = Grouping(request)

    def show(search: CompletedSearch) -> Context:
        return grouping.show(search) if search.results.sections else _show(search)

    sectioning = grouping.sectioning
    return render_view(
        request, "search", show, page_size=PAGE_SIZE, sectioning=sectioning, controls=opened
    )


def _show(search: CompletedSearch) -> Context:
    results = search.results
    # After an edit the rows stay where they are, so that the next key acts on the row expected.
    kept, lacks, gone = kept_pks(search.request), results.lacks, set()
    length = TEXT_START if results.has_words else 0
    found = rows.load(kept or results.pks, search.request.user, search.order.moment, length)
    if kept:
        whole = search.searcher.search(results.query, limit=None, **search.params.rank.options)
        lacks, gone = whole.lacks, {row.pk for row in found}.difference(whole.pks)
    highlights = Snippets(found, results, lacks)
    # A keystroke's close matches get their snippets at the next pause.
    is_typed = search.params.caret is not None
    unread = lacks if is_typed else {}
    highlights.quote_starts(row for row in found if row.pk not in unread)
    if not is_typed:
        highlights.quote_attachments()
    # Rows that no longer match still take up room, so the last matches may be a page further on.
    last = max(math.ceil((results.total + len(gone)) / PAGE_SIZE), 1)
    return {
        "rows": found,
        "highlights": highlights,
        "unfinished": [pk for pk, each in highlights.items() if each.missing or pk in unread],
        "gone": gone,
        "kept": kept,
        "lacks": lacks,
        "pages": search.params.near_pages(last),
    }


@require_safe
@never_cache
def late_snippets(request: Request) -> HttpResponse:
    """The snippets that lie too deep in their texts for a keystroke to wait for."""
    searcher = local_searcher(request.user)
    try:
        results = searcher.search(Parameters.read(request.GET).text, limit=0)
    except (QueryError, Unavailable):
        return HttpResponse(status=204)
    found = rows.load(kept_pks(request), request.user, text_length=TEXT_START)
    close: dict[int, list[str]] = {pk: [] for pk in kept_pks(request, "close")}
    highlights = Snippets(found, results, close)
    highlights.quote_starts(found)
    highlights.quote_whole_texts()
    highlights.quote_attachments()
    return render(request, "search/late_snippets.html", {"highlights": highlights})

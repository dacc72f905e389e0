"""The projects and items that Ctrl+K offers. The browser itself has the actions and pages."""

from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from search import QueryError, Unavailable
from tracker import permissions
from tracker.lookups import in_order
from tracker.search_index import searcher_for
from tracker.views.requests import Request, containing, parameter

PROJECTS, ITEMS = 4, 8


@require_safe
@never_cache
def places(request: Request) -> HttpResponse:
    viewer, text = request.user, parameter(request, "find")
    projects = containing(permissions.visible_projects(viewer), text, "key", "name")
    # A key is looked up in SQL, so that it works while search is unavailable.
    items = list(permissions.visible_items(viewer).with_keys([text]).as_links())
    if text and not items:
        with suppress(QueryError, Unavailable):
            results = searcher_for(viewer).search(text, limit=ITEMS, close=True, meaning=False)
            items = in_order(viewer, results.pks)
    context = {"projects": projects[:PROJECTS], "items": items, "text": text}
    return render(request, "search/places.html", context)

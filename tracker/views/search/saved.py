"""Saved searches: the sidebar's list with its counts, and the form that keeps one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models.functions import Lower
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from search import QueryError, Unavailable
from tracker import permissions, sql
from tracker.fields.names import CURRENT, current_sprints
from tracker.forms.searches import SavedSearchForm
from tracker.models import SavedSearch
from tracker.models.people import Viewer
from tracker.search_index import local_searcher
from tracker.views.jinja import url
from tracker.views.requests import Request, SignedInRequest, posted, shows_and_takes_a_form
from tracker.views.responses import form_page
from tracker.views.search import charts
from tracker.views.search.parameters import Parameters
from tracker.views.search.rank import Rank

if TYPE_CHECKING:
    from search.searcher import Searcher

TRIAGE = "status:new sort:created-desc "


@dataclass
class SidebarEntry:
    """A saved or built-in search, as the sidebar shows it."""

    name: str
    query: str
    symbol: str
    shared_with: str | None = None
    edit_url: str | None = None
    view: str = SavedSearch.View.LIST
    choices: str = ""
    count: int | None = None
    with_pane: bool = False

    @property
    def address(self) -> str:
        return address_of(self.query, self.view, self.choices)


def address_of(query: str, view: str, choices: str) -> str:
    name = "search" if view == SavedSearch.View.LIST else view
    return url(name, q=query, **_choices(view, QueryDict(choices)))


def _choices(view: str, given: QueryDict) -> dict[str, str]:
    chosen = charts.choices_in(given) if view == SavedSearch.View.INSIGHTS else {}
    rank = Rank.named(given.get("rank", "")).lasting
    return chosen | ({"rank": rank} if rank else {})


def sidebar_entries(viewer: Viewer, searcher: Searcher | None) -> list[SidebarEntry]:
    """Each is counted for the viewer, whoever saved it. Without a searcher there are no counts."""
    searches = [SidebarEntry("All items", "", "search")]
    if viewer.is_authenticated:
        searches.append(SidebarEntry("Triage", TRIAGE, "status-new", with_pane=True))
        searches.append(SidebarEntry("Mine", "is:open owner:@me ", "user"))
    if current_sprints(viewer):
        searches.append(SidebarEntry("Current sprint", f"milestone:{CURRENT} ", "milestones"))
    searches.append(SidebarEntry("Unowned", "is:open no:owner ", "inbox"))
    searches.append(SidebarEntry("Recently updated", "updated:-1w ", "clock"))
    stored = _stored(permissions.reader(viewer), viewer.pk)
    for pk, name, query, project, may_edit, owner, alerts, *opens_as in stored:
        edit_url = url("saved-search-edit", pk) if may_edit else None
        symbol = "bell" if alerts and owner == viewer.pk else "people" if project else "bookmark"
        searches.append(SidebarEntry(name, query, symbol, project, edit_url, *opens_as))
    if searcher:
        with suppress(Unavailable):
            _count(searches, searcher)
    return searches


@sql.prepared
def _stored(reader: permissions.Reader, user: int | None) -> sql.Rows:
    return (
        SavedSearch.objects.filter(permissions.sees_search(reader, user))
        .annotate(may_edit=permissions.edits_search(reader, user))
        .order_by(Lower("name"), "pk")
        .values_list(
            "pk", "name", "query", "project__key", "may_edit", "owner", "alerts", "view", "choices"
        )
    )


def _count(searches: list[SidebarEntry], searcher: Searcher) -> None:
    try:
        counts = searcher.counts([search.query for search in searches])
    except QueryError:
        # One that this viewer cannot run, such as `owner:@me` signed out, spoils no other.
        for search in searches:
            with suppress(QueryError):
                search.count = searcher.count(search.query)
    else:
        for search, count in zip(searches, counts, strict=True):
            search.count = count


@require_safe
@never_cache
def counts(request: Request) -> HttpResponse:
    searches = sidebar_entries(request.user, local_searcher(request.user))
    return render(request, "search/saved_list.html", {"searches": searches})


@login_required
@shows_and_takes_a_form
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    if pk is None:
        search = SavedSearch(owner=request.user, query=Parameters.read(request.GET).text)
        if (view := request.GET.get("view", "")) in SavedSearch.View.values:
            search.view = view
        search.choices = urlencode(_choices(search.view, request.GET))
    else:
        search = get_object_or_404(permissions.editable_searches(request.user), pk=pk)
    form = SavedSearchForm(request.user, posted(request), instance=search)
    if not form.is_valid():
        return form_page(request, "search/save.html", form)
    form.save()
    return redirect(address_of(search.query, search.view, search.choices))


@login_required
@require_POST
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    search = get_object_or_404(permissions.editable_searches(request.user), pk=pk)
    search.delete()
    messages.success(request, f"Deleted the saved search “{search.name}”. This was its query.")
    return redirect(address_of(search.query, search.view, search.choices))

"""A query divided by a field: the sections of a grouped list, and the columns of a board."""

from itertools import chain
from typing import Any, NamedTuple, cast

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from search.counting.sections import Sections
from search.query.tree import Among, And, Is, Query, all_of
from search.searcher import Group, Searcher, Sectioning
from tracker import permissions
from tracker.fields.names import CURRENT, current_sprints
from tracker.views.badges import looks_of
from tracker.views.jinja import url
from tracker.views.requests import Request, lookup_text
from tracker.views.search import outline, rows
from tracker.views.search.columns import Columns, with_empty
from tracker.views.search.outline import Value
from tracker.views.search.page import CompletedSearch, Context, render_view
from tracker.views.search.parameters import Parameters, kept_pks
from tracker.views.search.snippets import Snippets

MOST_COLUMNS = 50  # that a request may keep


class Section(NamedTuple):
    group: Group
    rows: list[rows.ListRow]
    query: str
    """Of a plain list of its items."""
    title: str
    """Where its value is an item's key."""


class Grouping:
    """One request's choice of sections, which the search asks for, and then their contents."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._pages: list[list[Group]] = []
        self._shown: list[Group] = []

    def sectioning(self, searcher: Searcher, query: Query, params: Parameters) -> Sectioning:
        def choose(groups: list[Group]) -> dict[Value, int]:
            self._pages = self._paged(groups)
            params.page = min(params.page, len(self._pages))  # One past the end gives the last.
            self._shown = self._with_kept(self._pages[params.page - 1], groups)
            most = outline.ALL_ROWS if params.all_rows else outline.ROWS
            return outline.share_rows(self._shown, params.more, most)

        return Sectioning(choose, of="estimate")

    def show(self, search: CompletedSearch) -> Context:
        results, viewer = search.results, self._request.user
        found = cast(Sections, results.sections)
        pks = self._with_edited(search, found)
        loaded = rows.load(list(dict.fromkeys(chain(*pks.values()))), viewer, search.order.moment)
        by_pk = {row.pk: row for row in loaded}
        titles = _titles(search, found.by, self._shown)

        def section(group: Group) -> Section:
            root = all_of(dict.fromkeys([Is(found.by, group.value), *results.query.clauses]))
            query = search.searcher.to_text(results.query.edited(root=root, group=None))
            own = [by_pk[pk] for pk in pks.get(group.value, ()) if pk in by_pk]
            return Section(group, own, query, titles.get(group.value, ""))

        order = outline.order_key(outline.usual_values(found.by, viewer))
        shown, listed = sum(map(len, pks.values())), sum(each.count for each in self._shown)
        return {
            "by": found.by,
            "sections": list(map(section, sorted(self._shown, key=order))),
            "looks": looks_of(viewer, found.by, (group.value for group in self._shown)),
            "group_count": sum(map(len, self._pages)),
            "highlights": Snippets(loaded, results, {}),
            "lacks": results.lacks,
            "may_show_all": shown < listed <= outline.ALL_ROWS,
            "may_ask_more": len(search.params.more) < outline.MOST_ASKS,
            "pages": search.params.near_pages(len(self._pages)),
        }

    def _paged(self, groups: list[Group]) -> list[list[Group]]:
        return outline.pages(groups)

    def _with_kept(self, page: list[Group], groups: list[Group]) -> list[Group]:
        return page

    def _with_edited(self, search: CompletedSearch, found: Sections) -> dict[Value, list[Any]]:
        """Each section's rows, after any that were just moved there and would be out of sight."""
        if not (kept := kept_pks(self._request)):
            return found.pks
        listed = search.results.as_listed
        edited = listed.edited(root=And((listed.root, Among("edited", frozenset(kept)))))
        whole = outline.WHOLE._replace(by=found.by)
        moved = cast(Sections, search.searcher.search(edited, sections=whole).sections).pks
        return {
            value: [*(pk for pk in moved.get(value, ()) if pk not in pks), *pks]
            for value, pks in found.pks.items()
        }


class Board(Grouping):
    def sectioning(self, searcher: Searcher, query: Query, params: Parameters) -> Sectioning:
        self._columns = Columns(self._request.user, searcher, query)
        return super().sectioning(searcher, query, params)._replace(by="status")

    def show(self, search: CompletedSearch) -> Context:
        return super().show(search) | {"moved_by": self._columns.moved_by}

    def _paged(self, groups: list[Group]) -> list[list[Group]]:
        return self._columns.pages(groups)

    def _with_kept(self, page: list[Group], groups: list[Group]) -> list[Group]:
        """After a move, the browser names the columns that it shows, and they stay."""
        asked = self._request.GET.getlist("column")[:MOST_COLUMNS]
        values = [lookup_text(value) or None for value in asked]
        filled = [each for each in groups if each.value in values]
        return with_empty([*page, *filled], values)


@require_safe
def board(request: Request) -> HttpResponse:
    if not (request.GET or request.htmx) and current_sprints(request.user):
        return redirect(url("board", q=f"milestone:{CURRENT} "))
    grouping = Board(request)
    return render_view(request, "board", grouping.show, sectioning=grouping.sectioning)


def _titles(search: CompletedSearch, by: str, groups: list[Group]) -> dict[Value, str]:
    if by not in search.searcher.grammar.derived:
        return {}
    visible = permissions.visible_items(search.request.user).as_links()
    return {
        key: item.title
        for key, item in visible.by_key([g.value for g in groups if g.value]).items()
    }

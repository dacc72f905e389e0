"""A query divided by a field: the sections of a grouped list, and the columns of a board."""

from functools import partial
from itertools import chain
from math import ceil
from typing import NamedTuple, cast

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from search.counting.sections import Sections
from search.query.tree import Is, all_of
from search.searcher import Group, Sectioning
from tracker import permissions
from tracker.search_index import RESERVED_NAMES
from tracker.views.badges import FILTERS, looks_of
from tracker.views.requests import Request
from tracker.views.search import outline, rows
from tracker.views.search.page import CompletedSearch, Context, render_view
from tracker.views.search.parameters import Parameters
from tracker.views.search.snippets import Snippets


class Section(NamedTuple):
    group: Group
    rows: list[rows.ListRow]
    query: str
    """Of a plain list of its items."""
    title: str
    """Where its value is an item's key."""


def sectioning(params: Parameters, *, as_board: bool) -> Sectioning:
    def choose(groups: list[Group]) -> dict[str | None, int]:
        most = outline.ALL_ROWS if params.all_rows else outline.ROWS
        pages = outline.pages(groups, _page_size(as_board))
        params.page = min(params.page, len(pages))  # One past the end gives the last.
        return outline.share_rows(pages[params.page - 1], params.more, most)

    return Sectioning(choose, by="status" if as_board else None, of="estimate")


@require_safe
def board(request: Request) -> HttpResponse:
    return render_view(request, "board", _show_board, sectioning=partial(sectioning, as_board=True))


def _show_board(search: CompletedSearch) -> Context:
    sections = cast(Sections, search.results.sections)
    return show(search, sections, as_board=True) | {"moved_by": _editable(search, sections.by)}


def show(search: CompletedSearch, found: Sections, *, as_board: bool = False) -> Context:
    results, viewer = search.results, search.request.user
    groups = [each for each in found.groups if each.value in found.pks]
    last_page = ceil(len(found.groups) / _page_size(as_board)) or 1
    usual = outline.usual_values(found.by, viewer)
    if as_board and last_page == 1 and len(usual) <= outline.BOARD_SECTIONS:
        filled = {each.value and each.value.casefold() for each in groups}
        groups += (Group(value, 0) for value in usual if value.casefold() not in filled)
    loaded = rows.load(list(dict.fromkeys(chain(*found.pks.values()))), viewer, search.order.moment)
    by_pk = {row.pk: row for row in loaded}
    titles = _titles(search, found.by, groups)

    def section(group: Group) -> Section:
        root = all_of(dict.fromkeys([Is(found.by, group.value), *results.query.clauses]))
        query = search.searcher.to_text(results.query.edited(root=root, group=None))
        own = [by_pk[pk] for pk in found.pks.get(group.value, ()) if pk in by_pk]
        return Section(group, own, query, titles.get(group.value, ""))

    shown, listed = sum(map(len, found.pks.values())), sum(each.count for each in groups)
    return {
        "by": found.by,
        "sections": list(map(section, sorted(groups, key=outline.order_key(usual)))),
        "looks": looks_of(viewer, found.by, (group.value for group in groups)),
        "group_count": len(found.groups),
        "highlights": Snippets(loaded, results.query, results.highlighter, {}),
        "lacks": results.lacks,
        "may_show_all": shown < listed <= outline.ALL_ROWS,
        "may_ask_more": len(search.params.more) < outline.MOST_ASKS,
        "pages": search.params.near_pages(last_page),
    }


def _page_size(as_board: bool) -> int:
    return outline.BOARD_SECTIONS if as_board else outline.LIST_SECTIONS


def _titles(search: CompletedSearch, by: str, groups: list[Group]) -> dict[str | None, str]:
    if by not in search.searcher.grammar.derived:
        return {}
    visible = permissions.visible_items(search.request.user).as_links()
    return {
        key: item.title
        for key, item in visible.by_key([g.value for g in groups if g.value]).items()
    }


def _editable(search: CompletedSearch, by: str) -> str | None:
    """The name of the field that moving a card sets, if the viewer may set it."""
    if not search.request.user.is_authenticated:
        return None
    if field := FILTERS.get(by):
        return field.name if field.editable else None
    return None if by in RESERVED_NAMES else f"fields.{by}"

"""Where an item stands in the results from which it was opened."""

from dataclasses import dataclass, field

from search import QueryError, Unavailable
from search.searcher import Sectioning
from tracker import permissions
from tracker.models import Item
from tracker.models.people import Viewer
from tracker.search_index import local_searcher
from tracker.views.search import outline
from tracker.views.search.rank import Rank

REACH = 100  # How many keys on either side walk.js is given to remember.
PAGE_SIZE = 25


@dataclass(frozen=True)
class Walk:
    query: str
    rank: Rank
    keys: list[str] = field(default_factory=list)
    first: int = 0  # The position of keys[0] among all the results.
    total: int = 0
    page: int = 1  # Of the list, where the item is.


def walk_around(item: Item, viewer: Viewer, query: str, rank: Rank) -> Walk:
    """It has no keys when the item is not among the results, or search cannot answer."""
    try:
        searcher = local_searcher(viewer)
        whole = Sectioning(lambda groups: {each.value: each.count for each in groups})
        results = searcher.search(query, limit=None, sections=whole, **rank.options)
    except (QueryError, Unavailable):
        return Walk(query, rank)
    pks = outline.in_list_order(results.sections, viewer) if results.sections else results.pks
    if item.pk not in pks:
        return Walk(query, rank)
    position = pks.index(item.pk)
    first = max(position - REACH, 0)
    near = pks[first : position + REACH + 1]
    rows = permissions.visible_items(viewer).filter(pk__in=near)
    keys = {
        pk: f"{project}-{number}"
        for pk, project, number in rows.values_list("pk", "project__key", "number")
    }
    page = 1 if results.sections else max(position - results.close_total, 0) // PAGE_SIZE + 1
    return Walk(query, rank, [keys[pk] for pk in near if pk in keys], first, len(pks), page)

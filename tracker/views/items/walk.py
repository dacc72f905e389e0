"""Where an item stands in the results from which it was opened."""

from typing import NamedTuple

from search import QueryError, Unavailable
from tracker.fields.links import keys_of
from tracker.models import Item
from tracker.models.people import Viewer
from tracker.search_index import local_searcher
from tracker.views.search import outline
from tracker.views.search.rank import Rank

PAGE_SIZE = 25


class Walk(NamedTuple):
    position: int = 0
    """From 1, or 0 where the item is not among the results or search cannot answer."""
    total: int = 0
    page: int = 1
    """Of the list."""
    previous: str | None = None
    next: str | None = None


def walk_around(item: Item, viewer: Viewer, query: str, rank: Rank) -> Walk:
    try:
        searcher = local_searcher(viewer)
        results = searcher.search(query, limit=None, sections=outline.WHOLE, **rank.options)
    except (QueryError, Unavailable):
        return Walk()
    pks = results.pks
    if sections := results.sections:
        groups = outline.in_list_order(sections, viewer)
        pks = list(dict.fromkeys(pk for group in groups for pk in sections.pks[group.value]))
    if item.pk not in pks:
        return Walk()
    place = pks.index(item.pk)
    page = 1 if sections else max(place - results.close_total, 0) // PAGE_SIZE + 1
    before, after = pks[max(place - 1, 0) : place], pks[place + 1 : place + 2]
    previous, following = (
        next(iter(keys_of(viewer, each).values()), None) for each in (before, after)
    )
    return Walk(place + 1, len(pks), page, previous, following)

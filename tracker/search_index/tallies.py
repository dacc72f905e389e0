"""How many items have each label, person or project, for the pages that list those.

SQL has to read every item for that, so it is asked only while search is unavailable.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from django.db.models import Count

from search import Unavailable
from search.query.tree import EVERYTHING
from search.schema import paths
from tracker import permissions
from tracker.models import Status
from tracker.models.people import Viewer
from tracker.search_index import derived, item_index, searcher_for


class Tallies:
    """Of the items that a viewer sees, in all projects or in those with these keys."""

    def __init__(self, viewer: Viewer, projects: Collection[str] | None = None) -> None:
        self._viewer, self._projects = viewer, projects
        self._searcher = searcher_for(viewer, only=projects)

    def by(self, lookup: str, *, only_open: bool = False) -> Counter[str]:
        try:
            groups = self._searcher.aggregate(derived.OPEN if only_open else EVERYTHING, by=lookup)
            counts = [(group.value, group.count) for group in groups]
        except Unavailable:
            [path] = paths(item_index.lookups[lookup])
            counts = self._from_sql(path, only_open)
        return Counter({value: count for value, count in counts if value is not None})

    def values(self, *lookups: str) -> set[str]:
        """Those that some item has in one of these lookups."""
        try:
            groups = (self._searcher.aggregate(EVERYTHING, by=lookup) for lookup in lookups)
            found = {group.value for some in groups for group in some}
        except Unavailable:
            every_path = (path for lookup in lookups for path in paths(item_index.lookups[lookup]))
            found = {value for path in every_path for value, _ in self._from_sql(path)}
        return {value for value in found if value is not None}

    def _from_sql(self, path: str, only_open: bool = False) -> list[tuple[str | None, int]]:
        items = permissions.visible_items(self._viewer)
        if self._projects is not None:
            items = items.filter(project__key__in=self._projects)
        if only_open:
            items = items.exclude(status=Status.CLOSED)
        return list(items.values_list(path).annotate(count=Count("pk", distinct=True)))


def commonest_first(tally: Counter[str], values: Iterable[str]) -> list[str]:
    """Equals are in alphabetical order."""
    return sorted(sorted(values), key=tally.__getitem__, reverse=True)

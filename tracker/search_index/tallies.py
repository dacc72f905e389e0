"""How many items have each label, person or project, for the pages that list those.

SQL has to read every item for that, so it is asked only what the index cannot answer.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from django.db.models import Count, Q
from more_itertools import duplicates_everseen

from search import Unavailable
from search.query.tree import EVERYTHING
from search.schema import paths
from tracker import permissions
from tracker.models import Label, Status, User
from tracker.models.people import Viewer
from tracker.search_index import derived, item_index, searcher_for


class Tallies:
    """Of the items that a viewer sees, in all projects or in those with these keys."""

    def __init__(self, viewer: Viewer, projects: Collection[str] | None = None) -> None:
        self._viewer, self._projects = viewer, projects
        self._searcher = searcher_for(viewer, only=projects)
        self._is_index_available = True

    def projects(self, *, only_open: bool = False) -> Counter[str]:
        tally = self._from_index(["project"], only_open)
        return self._from_sql(["project"], only_open) if tally is None else tally

    def labels(self) -> Counter[str]:
        return self._as_stored(["label"], Label.objects.order_by().values_list("name", flat=True))

    def people(self, *lookups: str) -> set[str]:
        """The usernames that some item has in one of these lookups, such as `owner`."""
        return set(self._as_stored(lookups, self._usernames))

    @cached_property
    def _usernames(self) -> list[str]:
        return list(User.objects.values_list("username", flat=True))

    def _as_stored(self, lookups: Sequence[str], stored: Iterable[str]) -> Counter[str]:
        """To the index, names that differ in case are one, spelt perhaps as on a hidden item."""
        if (indexed := self._from_index(lookups)) is None:
            return self._from_sql(lookups)
        counts = {name.casefold(): n for name, n in indexed.items()}
        found = {name: folded for name in stored if (folded := name.casefold()) in counts}
        shared = {*duplicates_everseen(found.values())}
        tally = Counter({name: counts[each] for name, each in found.items() if each not in shared})
        if shared:
            tally.update(self._from_sql(lookups, among=found.keys() - tally.keys()))
        return tally

    def _from_index(self, lookups: Sequence[str], only_open: bool = False) -> Counter[str] | None:
        """None from its first failure on, since each try may have to wait for a timeout."""
        if not self._is_index_available:
            return None
        query, tally = derived.OPEN if only_open else EVERYTHING, Counter[str]()
        try:
            for counts in self._searcher.count_by(query, lookups):
                tally.update(counts)
        except Unavailable:
            self._is_index_available = False
            return None
        return tally

    def _from_sql(
        self, lookups: Sequence[str], only_open: bool = False, among: Collection[str] = ()
    ) -> Counter[str]:
        items, tally = permissions.visible_items(self._viewer), Counter[str]()
        if self._projects is not None:
            items = items.filter(project__key__in=self._projects)
        if only_open:
            items = items.exclude(status=Status.CLOSED)
        for path in (path for lookup in lookups for path in paths(item_index.lookups[lookup])):
            having = Q(**{f"{path}__in": among} if among else {f"{path}__isnull": False})
            rows = items.filter(having).values_list(path).annotate(n=Count("pk", distinct=True))
            tally.update(dict(rows))
        return tally


def commonest_first(tally: Counter[str], values: Iterable[str]) -> list[str]:
    """Equals are in alphabetical order."""
    return sorted(sorted(values), key=tally.__getitem__, reverse=True)

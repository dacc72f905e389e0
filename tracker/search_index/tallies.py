"""How many items have each label, person or project, for the pages that list those.

SQL has to read every item for that, so it is asked only what the index cannot answer.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from django.db.models import Count, Q
from more_itertools import map_reduce

from search import Unavailable
from search.query.tree import EVERYTHING, And, Is
from search.schema import paths
from tracker import permissions
from tracker.models import Label, Status, User
from tracker.models.people import Viewer
from tracker.search_index import derived, item_index, searcher_for


class Tallies:
    """Of the items that a viewer sees, in all projects or in those with these keys."""

    def __init__(self, viewer: Viewer, projects: Collection[str] | None = None) -> None:
        self._viewer, self._projects = viewer, projects
        self._searcher = searcher_for(viewer, only=projects, pinned=True)
        self.is_index_available = True

    def projects(self, *, only_open: bool = False) -> Counter[str]:
        return self._tally(["project"], only_open)

    def labels(self) -> Counter[str]:
        """By case-folded name, whichever project's they are."""
        tally, folded = self._tally(["label"]), Counter[str]()
        for name, count in tally.items():
            folded[name.casefold()] += count
        return folded

    def uses(self, labels: Sequence[Label]) -> list[int]:
        """How many items have each of these."""
        queries = [
            And((Is("project", str(each.project)), Is("label", each.name))) for each in labels
        ]
        if self.is_index_available:
            with suppress(Unavailable):
                return self._searcher.counts(queries)
        return [
            permissions.visible_items(self._viewer).filter(labels=each).count() for each in labels
        ]

    def people(self, *lookups: str) -> set[str]:
        """The usernames that some item has in one of these lookups, such as `owner`."""
        found = {name.casefold() for name in self._tally(lookups)}
        alike = [names for folded, names in self._usernames.items() if folded in found]
        # To the index, names that differ in case are one.
        unsure = [name for names in alike if names[1:] for name in names]
        sure = {names[0] for names in alike if not names[1:]}
        return sure | self._from_sql(lookups, among=unsure).keys() if unsure else sure

    @cached_property
    def _usernames(self) -> dict[str, list[str]]:
        return map_reduce(User.objects.values_list("username", flat=True), str.casefold)

    def _tally(self, lookups: Sequence[str], only_open: bool = False) -> Counter[str]:
        tally = self._from_index(lookups, only_open)
        return self._from_sql(lookups, only_open) if tally is None else tally

    def _from_index(self, lookups: Sequence[str], only_open: bool) -> Counter[str] | None:
        """None from its first failure on, since each try may have to wait for a timeout."""
        if not self.is_index_available:
            return None
        query, tally = derived.OPEN if only_open else EVERYTHING, Counter[str]()
        try:
            for counts in self._searcher.count_by(query, lookups):
                tally.update(counts)
        except Unavailable:
            self.is_index_available = False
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

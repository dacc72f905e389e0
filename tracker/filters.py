"""Find items from Python, without writing query text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from search.query.tree import Is, Node, Query, all_of, any_of
from tracker.models.people import Viewer
from tracker.search_index import searcher_for

Values = str | int | Iterable[str | int | None] | None
"""One value or several, of which an item needs any. Alone, None is no filter; among several,
it is "no value"."""

_FIELDS = {
    "statuses": "status",
    "owners": "owner",
    "type_name": "type",
    "priorities": "priority",
    "reporters": "reporter",
    "labels": "label",
    "milestones": "milestone",
    "projects": "project",
}


@dataclass(slots=True)
class ItemFilter:
    statuses: Values = None
    owners: Values = None
    type_name: Values = None
    priorities: Values = None
    reporters: Values = None
    labels: Values = None
    milestones: Values = None
    projects: Values = None
    text: str = ""
    """Anything else, as typed in the search box."""

    def query(self, viewer: Viewer | None = None) -> Query:
        typed = searcher_for(viewer).parse(self.text)
        return typed.edited(root=all_of([*self._clauses(), typed.root]))

    def execute(self, viewer: Viewer | None = None) -> list[int]:
        """The ids of all the matches, in order. With no viewer, those of every project."""
        return searcher_for(viewer).search(self.query(viewer), limit=None).pks

    def _clauses(self) -> Iterator[Node]:
        for attribute, field in _FIELDS.items():
            if (given := getattr(self, attribute)) is not None:
                values = [given] if isinstance(given, str | int) else given
                yield any_of(Is(field, None if each is None else str(each)) for each in values)

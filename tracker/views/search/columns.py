"""A board's columns: one for each value that a card has, or could be dropped on."""

from functools import cached_property
from typing import Any

from django.utils import timezone
from more_itertools import chunked, unique_everseen

from search.query.tree import Query
from search.searcher import Group, Searcher
from tracker import permissions
from tracker.models import Label, Membership, Milestone, Project, Role
from tracker.models.people import Viewer
from tracker.search_index import RESERVED_NAMES
from tracker.views.badges import FILTERS
from tracker.views.search import outline
from tracker.views.search.outline import Value

PER_PAGE = 12


class Columns:
    def __init__(self, viewer: Viewer, searcher: Searcher, query: Query) -> None:
        self._viewer, self._searcher, self._query = viewer, searcher, query
        self._by = by = query.group or "status"
        self._field, self._is_custom = FILTERS.get(by), by not in RESERVED_NAMES
        self._first, self._offered = self._values()
        self._ages = self._average_ages() if by == "milestone" or self._is_custom else {}

    @property
    def moved_by(self) -> str | None:
        """The name of the field that moving a card sets, if the viewer may set it."""
        if not self._viewer.is_authenticated:
            return None
        if self._is_custom:
            return f"fields.{self._by}"
        return self._field.name if self._field and self._field.editable else None

    def pages(self, groups: list[Group]) -> list[list[Group]]:
        """What is under way comes first, and empty columns last."""

        def place(group: Group) -> Any:
            is_first = group.value is None or group.value in self._first
            urgency = self._ages.get(group.value, -group.count)
            return group.value is not None, not is_first, not group.count, urgency

        ordered = sorted(with_empty(groups, [*self._first, *self._offered]), key=place)
        return list(chunked(ordered, PER_PAGE)) or [[]]

    def _values(self) -> tuple[list[Value], list[Value]]:
        """Those that belong on the first page, and the others."""
        others: list[Value] = [*outline.usual_values(self._by, self._viewer)]
        if not self.moved_by or self._by in ("status", "type") or not self._projects:
            return [], others
        if not self._field or self._field.may_be_cleared or self._field.takes_several:
            others.append(None)
        if self._by == "owner":
            team = Membership.objects.filter(project__in=self._projects, role__gte=Role.MEMBER)
            active = team.filter(user__is_active=True)
            return [*active.values_list("user__username", flat=True)], others
        if self._by == "milestone":
            planned = Milestone.objects.filter(project__in=self._projects, is_closed=False)
            ahead = planned.filter(due__gte=timezone.localdate()).order_by("due")[: PER_PAGE // 2]
            others += planned.order_by("-pk").values_list("name", flat=True)
            return [each.name for each in ahead], others
        if self._by == "label":
            others += Label.objects.filter(project__in=self._projects).values_list(
                "name", flat=True
            )
        if self._by == "project":
            others += (each.key for each in self._own)
        return [], others

    @cached_property
    def _own(self) -> list[Project]:
        return list(permissions.projects_with_role(self._viewer, Role.MEMBER))

    @cached_property
    def _projects(self) -> list[Project]:
        """Those of the matches in which the viewer may move cards."""
        [counts] = self._searcher.count_by(self._query, ["project"])
        return [each for each in self._own if each.key in counts]

    def _average_ages(self) -> dict[Value, float]:
        """The latest sprint is the one whose items are youngest, whatever it is called."""
        groups = self._searcher.aggregate(self._query, by=self._by, of="created")
        return {each.value: -(each.average or 0) for each in groups}


def with_empty(groups: list[Group], values: list[Value]) -> list[Group]:
    """The groups, and an empty one for each of these values that has none."""
    both = (*groups, *(Group(value, 0) for value in values))
    return list(unique_everseen(both, lambda each: each.value and each.value.casefold()))

"""The kinds of field whose values are names in the item's project: its milestone and its labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from more_itertools import map_reduce

from search import schema
from tracker import permissions, sql
from tracker.fields.base import Field, InProjects, Proposal
from tracker.fields.kinds import Several, Spellings
from tracker.fields.relations import Relation
from tracker.models import Item, Label, Milestone
from tracker.permissions import Actor

CURRENT = "@current"

ItemLabel = Item.labels.through


def names_in(value: Any) -> list[str]:
    """Of a value that is one name, several or none."""
    return value if isinstance(value, list) else [value] if value else []


def map_names(change: Callable[[str], str | None], value: Any) -> Any:
    """A value of the same shape, with each name changed. None drops one."""
    if isinstance(value, list):
        return sorted({*filter(None, map(change, value))})
    return value and change(value)


def following(renames: Iterable[tuple[str, str]]) -> Callable[[str], str]:
    """Given former names, each with its present one, what any name now is."""
    present = {old.casefold(): new for old, new in renames}
    return lambda name: present.get(name.casefold(), name)


class ProjectNames(Field):
    """A name that the project lacks is made when an item gets it."""

    model: type[Label | Milestone]

    def respell(self, actor: Actor, values: InProjects) -> list[Any]:
        stored = self._ids(values)
        if _missing(values, stored):
            sql.take_turn("names")
            stored = self._ids(values)
        spellings = {project: Spellings(stored[project]) for project in dict(values)}
        return [map_names(spellings[project].of, value) for project, value in values]

    def renamed(self, values: InProjects) -> list[Any]:
        renames: dict[int | None, list[tuple[str, str]]] = defaultdict(list)
        for row, old in self.model.renames(Q(project__in=_projects(values))):
            renames[row.project_id].append((old, row.name))
        present = {project: following(renames[project]) for project in dict(values)}
        return [map_names(present[project], value) for project, value in values]

    def still_stored(self, values: InProjects) -> list[Any]:
        stored = self._ids(values)
        spellings = {project: Spellings(stored[project]) for project in dict(values)}
        return [map_names(spellings[project].find, value) for project, value in values]

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, f"{self.name}__name", aliases=self.aliases)]

    def make(self, values: InProjects) -> dict[int, dict[str, int]]:
        """Makes what is missing, and gives ids by project and name."""
        stored = self._ids(values)
        for project, names in _missing(values, stored).items():
            rows: Any = (self.model.for_item(project, name=name) for name in names)
            stored[project] |= {row.name: row.pk for row in self.model.objects.bulk_create(rows)}
        return stored

    def _ids(self, values: InProjects) -> defaultdict[int, dict[str, int]]:
        """By project and name: those given, or all if one may be stored in another spelling."""
        rows = self.model.objects.filter(project__in=_projects(values)).order_by("pk")
        given = {name for _, value in values for name in names_in(value)}
        exact = _by_project(rows.filter(name__in=given))
        return _by_project(rows) if _missing(values, exact) else exact


def _by_project(rows: QuerySet[Any]) -> defaultdict[int, dict[str, int]]:
    ids: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for project, name, pk in rows.values_list("project", "name", "pk"):
        ids[project][name] = pk
    return ids


def _projects(values: InProjects) -> set[int]:
    return {project for project, value in values if value}


def _missing(values: InProjects, stored: dict[int, dict[str, int]]) -> dict[int, list[str]]:
    named = {(project, name) for project, value in values for name in names_in(value)}
    missing = sorted((project, name) for project, name in named if name not in stored[project])
    return map_reduce(missing, lambda each: each[0], lambda each: each[1])


class ProjectMilestone(ProjectNames, Relation):
    kind, hint, model = "milestone", "Find or create a milestone", Milestone

    @property
    def path(self) -> str:
        return f"{self.name}__name"

    def to_column(self, values: InProjects) -> list[int | None]:
        ids = self.make(values)
        return [ids[project].get(name) for project, name in values]

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, self.path, shorthands={CURRENT: current_sprints})]


def current_sprints(viewer: Actor) -> list[tuple[str, str]]:
    """The open milestones whose dates include today, each as its project's key and its name."""
    return _sprints(permissions.reader(viewer), timezone.localdate().isoformat())


@sql.prepared
def _sprints(reader: permissions.Reader, day: str) -> sql.Rows:
    dated = Milestone.objects.filter(is_closed=False, start__lte=day, due__gte=day)
    seen = dated.filter(permissions.sees_milestone(reader))
    return seen.order_by("due").values_list("project__key", "name")


class Labels(ProjectNames, Several):
    kind, hint, column, one, model = "labels", "Find or create a label", None, "label", Label

    def read(self, pks: list[int]) -> dict[int, list[str]]:
        names: dict[int, list[str]] = {pk: [] for pk in pks}
        # Sorted here because each database has its own idea of alphabetical order.
        for pk, name in sorted(sql.labels_of(pks, ("name",))):
            names[pk].append(name)
        return names

    def write(self, changes: Sequence[Proposal]) -> None:
        """It goes by ids, since an item that moves trades its labels for their namesakes."""
        ids = self.make([(each.project, each.new) for each in changes])
        wanted = {(pk, ids[project][name]) for pk, project, _, new in changes for name in new}
        links = ItemLabel.objects.filter(item__in=[each.pk for each in changes if each.old])
        stored = {*links.values_list("item", "label")}
        losing = map_reduce(stored - wanted, lambda link: link[1], lambda link: link[0])
        for label, pks in losing.items():
            ItemLabel.objects.filter(label=label, item__in=pks).delete()
        gained = [{"item_id": pk, "label_id": label} for pk, label in sorted(wanted - stored)]
        sql.insert(ItemLabel, gained)

    def save(self, item: Item, old: list[str], new: list[str]) -> None:
        ids = self.make([(item.project_id, new)])[item.project_id]
        wanted = {ids[name] for name in new}
        had = {*item.labels.filter(name__in=old).values_list("pk", flat=True)}
        # `set` would also remove a label that a receiver of `post_save` has just added.
        item.labels.remove(*had - wanted)
        item.labels.add(*wanted - had)

"""The kinds of field whose value names another row: a person, a milestone, labels."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Value
from django.db.models.functions import Concat

from search import schema
from tracker import permissions, sql
from tracker.fields import checks
from tracker.fields.base import Field, InProjects
from tracker.fields.kinds import Several, Spellings
from tracker.models import Item, Label, Milestone, Project, User
from tracker.models.people import Viewer
from tracker.permissions import Actor

ItemLabel = Item.labels.through


class Relation(Field):
    """A foreign key."""

    @property
    def column(self) -> str:
        return f"{self.name}_id"

    def check_filled(self, value: object) -> str:
        return checks.line(value, self.noun)

    def from_row(self, row: Any) -> str:
        """What an edit calls one of the related rows."""
        return str(row)


class Person(Relation):
    kind, hint = "person", "Find a person"

    @property
    def path(self) -> str:
        return f"{self.name}__username"

    def choose(self, actor: Actor, projects: Collection[Project], value: str | None) -> str | None:
        if value and not permissions.may_assign(actor, projects, value):
            where = next(iter(projects)).key if len(projects) == 1 else "all of these projects"
            raise ValidationError(f"Nobody in {where} is called “{value}”.")
        return value

    def still_stored(self, values: InProjects) -> list[str | None]:
        ids = self.to_column(values)
        return [name if pk else None for (_, name), pk in zip(values, ids, strict=True)]

    def to_column(self, values: InProjects) -> list[int | None]:
        ids = user_ids(name for _, name in values)
        return [ids.get(name) for _, name in values]

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, self.path, aliases=self.aliases, resolve=usernames)]


def user_ids(names: Iterable[str | None]) -> dict[str | None, int]:
    return dict(User.objects.filter(username__in=set(names)).values_list("username", "pk"))


def usernames(typed: str, viewer: Viewer | None) -> list[str]:
    """In a query, people go by `@me`, by username with or without `@`, by id, or by full name."""
    if typed.casefold() == "@me":
        return [viewer.username] if viewer and viewer.is_authenticated else []
    name = typed.removeprefix("@")
    people: Iterable[User] = ()
    if name.isascii() and name.isdigit() and len(name) <= 18:
        people = User.objects.filter(username=name) or User.objects.filter(pk=int(name))
    elif " " in name:
        full_name = Concat("first_name", Value(" "), "last_name")
        people = User.objects.alias(full_name=full_name).filter(full_name__iexact=name)
    return list(dict.fromkeys([typed, name, *(person.username for person in people)]))


class ProjectMilestone(Relation):
    """A milestone of the item's own project. A new name makes one."""

    kind, hint = "milestone", "Find or create a milestone"

    @property
    def path(self) -> str:
        return f"{self.name}__name"

    def respell(self, actor: Actor, values: InProjects) -> list[str | None]:
        stored = self._stored(values)
        if any(name and name not in stored[project] for project, name in values):
            sql.take_turn("names")
            stored = self._stored(values)
        spellings = {project: Spellings(stored[project]) for project in dict(values)}
        return [name and spellings[project].of(name) for project, name in values]

    def still_stored(self, values: InProjects) -> list[str | None]:
        stored = self._stored(values)
        return [name if name in stored[project] else None for project, name in values]

    def to_column(self, values: InProjects) -> list[int | None]:
        stored = self._stored(values)
        missing = sorted({(pk, name) for pk, name in values if name and name not in stored[pk]})
        made = (Milestone(project_id=project, name=name) for project, name in missing)
        for milestone in Milestone.objects.bulk_create(made) if missing else ():
            stored[milestone.project_id][milestone.name] = milestone.pk
        return [stored[project].get(name) for project, name in values]

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, self.path, aliases=self.aliases)]

    def _stored(self, values: InProjects) -> defaultdict[int, dict[str, int]]:
        """Milestones' ids, by project and name."""
        stored: defaultdict[int, dict[str, int]] = defaultdict(dict)
        rows = Milestone.objects.filter(project__in={project for project, name in values if name})
        for project, name, pk in rows.order_by("pk").values_list("project", "name", "pk"):
            stored[project][name] = pk
        return stored


class Labels(Several):
    kind, hint, column, one = "labels", "Find or create a label", None, "label"

    def respell(self, actor: Actor, values: InProjects) -> list[list[str]]:
        names = {name for _, some in values for name in some}
        if Label.objects.filter(name__in=names).count() < len(names):
            sql.take_turn("names")
        folded = {name.casefold() for name in names}
        stored = Label.objects.order_by("pk").values_list("name", flat=True)
        alike = [name for name in (stored if names else ()) if name.casefold() in folded]
        if not names.issuperset(alike):
            # A label that only hidden items have must not give itself away by its spelling.
            uses = ItemLabel.objects.filter(label=OuterRef("pk"))
            seen = uses.filter(permissions.sees_item(permissions.reader(actor), "item__"))
            alike = list(stored.filter(Exists(seen) | ~Exists(uses), name__in=alike))
        spellings = Spellings(alike)
        return [sorted({*map(spellings.of, some)}) for _, some in values]

    def still_stored(self, values: InProjects) -> list[list[str]]:
        stored = self._ids({name for _, some in values for name in some})
        return [[name for name in some if name in stored] for _, some in values]

    def read(self, pks: list[int]) -> dict[int, list[str]]:
        names: dict[int, list[str]] = {pk: [] for pk in pks}
        # Sorted here because each database has its own idea of alphabetical order.
        for pk, name in sorted(sql.label_names(pks)):
            names[pk].append(name)
        return names

    def write(self, changes: Sequence[tuple[int, Any, Any]]) -> None:
        losing = defaultdict(list)
        for pk, old, new in changes:
            for name in {*old} - {*new}:
                losing[name].append(pk)
        for name, pks in losing.items():
            ItemLabel.objects.filter(label__name=name, item__in=pks).delete()
        gained = [(pk, name) for pk, old, new in changes for name in new if name not in old]
        names = {name for _, name in gained}
        ids = self._ids(names)
        if missing := sorted(names - ids.keys()):
            Label.objects.bulk_create((Label(name=name) for name in missing), ignore_conflicts=True)
            ids = self._ids(names)
        sql.insert(ItemLabel, [{"item_id": pk, "label_id": ids[name]} for pk, name in gained])

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, f"{self.name}__name", aliases=self.aliases)]

    def _ids(self, names: Collection[str]) -> dict[str, int]:
        return dict(Label.objects.filter(name__in=names).order_by().values_list("name", "pk"))

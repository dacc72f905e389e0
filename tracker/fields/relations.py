"""The kinds of field whose value names another row: a person, a milestone, labels, an item."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Value
from django.db.models.functions import Concat
from markupsafe import Markup

from search import schema
from tracker import limits, permissions, sql
from tracker.fields import checks
from tracker.fields.base import Field, InProjects, Values
from tracker.fields.kinds import TextArea
from tracker.models import Item, Label, Milestone, Project, User
from tracker.models.people import Viewer
from tracker.permissions import Actor

ItemLabel = Item.labels.through


class Spellings:
    """Names that differ only in case, which a query cannot tell apart. The first one stands."""

    def __init__(self, stored: Iterable[str] = ()) -> None:
        self.stored = dict.fromkeys(stored)
        self._first = {name.casefold(): name for name in reversed(self.stored)}

    def of(self, name: str) -> str:
        return name if name in self.stored else self._first.setdefault(name.casefold(), name)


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


class Names(TextArea):
    """One name a line, because labels may hold commas and spaces."""

    def to_python(self, value: Any) -> Any:
        return [name for name in super().to_python(value).split("\n") if name.strip()]


class Labels(Field):
    """Any number of names. An edit replaces them all, or adds some and removes others."""

    kind, annotation, hint, column = "labels", list[str], "Find or create a label", None

    @property
    def default(self) -> list[str]:
        return []

    @property
    def inputs(self) -> tuple[str, str, str]:
        return self.name, f"add_{self.name}", f"remove_{self.name}"

    def check(self, value: object) -> list[str]:
        if not isinstance(value, list | tuple | set):
            raise ValidationError(f"The {self.noun} must be a list of names.")
        if objection := self.objection([], value, None, {}):
            raise ValidationError(objection)
        return sorted({checks.line(name, "label") for name in value})

    def wanted(self, old: list[str], wish: Values) -> list[str]:
        whole, added, removed = self.inputs
        names = Spellings(wish.get(whole, old))
        gone, new = wish.get(removed, ()), wish.get(added, ())
        kept = Spellings(names.stored.keys() - {*map(names.of, gone)})
        return sorted({*kept.stored, *map(kept.of, {*new} - {*gone})})

    def edit(self, old: Collection[str], new: Collection[str]) -> Values:
        """The edit that leads from one list to another, and leaves any other label alone."""
        _, added, removed = self.inputs
        return {added: {*new} - {*old}, removed: {*old} - {*new}}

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

    def objection(self, old: Any, new: Any, pk: int | None, planned: Mapping[int, Any]) -> str:
        too_many = len(new) > max(len(old), limits.LABELS_PER_ITEM)
        return f"An item can have at most {limits.LABELS_PER_ITEM} labels." if too_many else ""

    def still_stored(self, values: InProjects) -> list[list[str]]:
        stored = self._ids({name for _, some in values for name in some})
        return [[name for name in some if name in stored] for _, some in values]

    def reverted(self, now: Any, old: Any, new: Any, since: Sequence[tuple[Any, Any]]) -> list[str]:
        settled = {name for before, after in since for name in {*before} ^ {*after}}
        old, new = {*old} - settled, {*new} - settled
        return sorted({*now} - (new - old) | (old - new))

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

    def form_field(self) -> forms.Field:
        return Names(label=self.label)

    def as_text(self, value: list[str]) -> str:
        return "\n".join(value)

    def sentence(self, old: Any, new: Any, show: Callable[[Any], str]) -> Markup:
        return Markup(" and ").join(
            Markup("{} the label{} {}").format(verb, "s" * (len(names) > 1), show(names))
            for verb, names in (
                ("added", sorted({*new} - {*old})),
                ("removed", sorted({*old} - {*new})),
            )
            if names
        )

    def _ids(self, names: Collection[str]) -> dict[str, int]:
        return dict(Label.objects.filter(name__in=names).order_by().values_list("name", "pk"))


class ItemLink(Relation):
    """Another item, which must not lead back to this one.

    An edit gives its key. Its value is its id, so that history never spells out the key of an item
    that its reader may not see.
    """

    kind, hint = "item", "Search for the original, or type its key"

    def from_row(self, row: Item) -> str:
        return row.key

    def choose(self, actor: Actor, projects: Collection[Project], value: str | None) -> int | None:
        if value is None:
            return None
        for pk in permissions.visible_items(actor).with_keys([value]).values_list("pk", flat=True):
            return pk
        raise ValidationError(f"There is no item {value}.")

    def objection(self, old: Any, new: Any, pk: int | None, planned: Mapping[int, Any]) -> str:
        if new is None or pk is None:
            return ""
        if new == pk:
            return f"An item cannot be a {self.noun} itself."
        sql.take_turn("links")
        links, passed = Item.objects.values_list(self.name, flat=True), set()
        while new is not None and new not in passed:
            passed.add(new)
            new = planned[new] if new in planned else links.filter(pk=new).first()
        return f"That item is already a {self.noun} this one." if pk in passed else ""

    def still_stored(self, values: InProjects) -> list[int | None]:
        stored = {
            *Item.objects.filter(pk__in={pk for _, pk in values}).values_list("pk", flat=True)
        }
        return [pk if pk in stored else None for _, pk in values]

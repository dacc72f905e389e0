"""The kinds of field that are a foreign key, and the one of them that names a person."""

from collections.abc import Collection, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Value
from django.db.models.functions import Concat

from search import schema
from tracker import permissions
from tracker.fields import checks
from tracker.fields.base import Field, InProjects
from tracker.models import Project, User
from tracker.models.people import Viewer
from tracker.permissions import Actor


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
        likely = User.objects.filter(first_name__istartswith=name.partition(" ")[0])
        people = likely.alias(full_name=full_name).filter(full_name__iexact=name)
    return list(dict.fromkeys([typed, name, *(person.username for person in people)]))

"""The one place that describes items to the search engine."""

import re
from collections.abc import Iterable
from datetime import UTC, tzinfo

from django.db.models import Value
from django.db.models.functions import Concat

from search.query.tree import EVERYTHING, And, Is, Node, Range, any_of
from search.schema import Date, Index, Lookup, Number, Text
from search.searcher import Searcher
from tracker import permissions, sql
from tracker.models import Item, Priority, Status, Type, User
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY

FACETS = ("status", "type", "priority", "owner", "label", "milestone", "project")

_KEY = re.compile(rf"(?:(?P<project>{PROJECT_KEY})-|(?P<hash>#))?(?P<number>[0-9]{{1,15}})", re.I)


def usernames(typed: str, viewer: Viewer | None) -> list[str]:
    """People go by `@me`, by username with or without `@`, by id, or by full name."""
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


def named_by(word: str, alone: bool) -> Node | None:
    """`WEB-123` and `#123` name items wherever they stand. A bare `123` does so only alone."""
    found = _KEY.fullmatch(word)
    if not found or not (alone or found["project"] or found["hash"]):
        return None
    number = Range("number", found["number"], found["number"])
    return And((Is("project", found["project"]), number)) if found["project"] else number


item_index = Index(
    "items",
    Item,
    [
        Text("title", "title"),
        Text("body", "description"),
        Text("comments", "comments__body"),
        Text("labels", "labels__name", scope=False),
        Text("original", "original", scope=False),
        Lookup("status", "status", choices=tuple(Status.values), aliases=("state",)),
        Lookup("type", "type", choices=tuple(Type.values), aliases=("type_name",)),
        Lookup("priority", "priority", choices=tuple(reversed(Priority.values))),
        Lookup("owner", "owner__username", aliases=("assignee",), resolve=usernames),
        Lookup("reporter", "reporter__username", aliases=("author",), resolve=usernames),
        Lookup("commenter", "comments__author__username", resolve=usernames),
        Lookup(
            "updater",
            ("comments__author__username", "changes__actor__username"),
            resolve=usernames,
        ),
        Lookup("label", "labels__name", aliases=("tag",)),
        Lookup("milestone", "milestone__name"),
        Lookup("project", "project__key"),
        Lookup("confidential", "confidential", choices=("true",)),
        Date("created", "created"),
        Date("updated", "updated"),
        Number("estimate", "estimate"),
        Number("comments", "comments__pk"),
        Number("number", "number", hidden=True),
    ],
    guard="project",
    secret="confidential",
    recency="updated",
    origin="created",
    sorts={"priority": ("priority",), "status": ("status",), "key": ("project", "number")},
    shorthands={
        "open": any_of(Is("status", each) for each in Status.values if each != Status.CLOSED),
        "closed": Is("status", Status.CLOSED.value),
        "confidential": Is("confidential", "true"),
        "issue": EVERYTHING,
        **{each: Is("type", each) for each in Type.values},
    },
    shortcut=named_by,
)


def searcher_for(viewer: Viewer | None, timezone: tzinfo = UTC) -> Searcher:
    """No viewer means the terminal, which sees everything and can wait for a rebuild."""
    reader = permissions.reader(viewer)
    projects = None if reader is None else dict(sql.projects(reader))
    return Searcher(
        item_index,
        within=projects,
        cleared=[key for key, is_member in (projects or {}).items() if is_member],
        user=viewer,
        timezone=timezone,
        patient=viewer is None,
    )

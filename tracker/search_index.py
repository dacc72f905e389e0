"""The one place that describes items to the search engine."""

import re
from datetime import UTC, tzinfo

from search.query.tree import EVERYTHING, And, Is, Node, Range, any_of
from search.schema import Index, Lookup, Number, Text
from search.searcher import Searcher
from tracker import permissions, sql
from tracker.fields import FIELDS
from tracker.fields.kinds import Flag
from tracker.fields.relations import usernames
from tracker.models import Item, Status, Type
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY

FACETS = (*(field.filter for field in FIELDS.values() if field.facet), "project")

ORIGINAL_CHOICES = ("status", "type", "priority", "resolution", "severity")
"""Most imported items share these values, so as text `completed` would answer `completion`."""

_KEY = re.compile(
    rf"""(?:(?:\S*/(?:items|browse)/|[\[<'`])?(?P<project>{PROJECT_KEY})-|(?P<hash>\#))?
    (?P<number>[0-9]{{1,15}})(?(project)(?:[/?\#]\S*|[\]>'`.,:;]*))""",
    re.IGNORECASE | re.VERBOSE,
)


def named_by(word: str, alone: bool) -> Node | None:
    """`WEB-123`, its URL and `#123` name an item wherever they stand. `123` does so only alone."""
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
        Text("original", "original", scope=False, without=ORIGINAL_CHOICES),
        Lookup("original", tuple(f"original__{name}" for name in ORIGINAL_CHOICES), worded=True),
        *(each for field in FIELDS.values() if field.searched for each in field.indexed()),
        Lookup("commenter", "comments__author__username", resolve=usernames),
        Lookup(
            "updater",
            ("comments__author__username", "changes__actor__username"),
            resolve=usernames,
        ),
        Lookup("project", "project__key"),
        Number("comments", "comments__pk"),
        Number("number", "number", hidden=True),
        Number("duplicate_of", "duplicate_of", hidden=True),
    ],
    guard="project",
    secret="confidential",
    recency="updated",
    origin="created",
    duplicate_of="duplicate_of",
    sorts={
        **{field.filter: (field.filter,) for field in FIELDS.values() if field.orders},
        "key": ("project", "number"),
    },
    shorthands={
        "open": any_of(Is("status", each) for each in Status.values if each != Status.CLOSED),
        "closed": Is("status", Status.CLOSED.value),
        "issue": EVERYTHING,
        **{each: Is("type", each) for each in Type.values},
        **{
            each.filter: Is(each.filter, "true")
            for each in FIELDS.values()
            if isinstance(each, Flag)
        },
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

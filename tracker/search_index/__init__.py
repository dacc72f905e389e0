"""The one place that describes items to the search engine."""

import re
from collections.abc import Collection
from datetime import UTC, tzinfo
from functools import lru_cache

from django.utils.timezone import get_current_timezone, override

from search import upkeep
from search.query.grammar import KEYWORDS
from search.query.tree import EVERYTHING, And, Is, Node, Or, Range
from search.schema import Index, Lookup, Number, Text
from search.searcher import Results, Searcher
from tracker import permissions, sql
from tracker.fields import FIELDS
from tracker.fields.kinds import Flag
from tracker.fields.relations import usernames
from tracker.markdown.addresses import address_of
from tracker.models import CustomField, Item, Type
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY
from tracker.search_index import derived, names

FACETS = tuple(field.filter for field in FIELDS.values() if field.facet)

ORIGINAL_CHOICES = ("status", "type", "priority", "resolution", "severity")
"""Most imported items share these values, so as text `completed` would answer `completion`."""

_KEY = re.compile(
    rf"""(?:(?:\S*/(?:items|browse)/|[\[<'`])?(?P<project>{PROJECT_KEY})-|(?P<hash>\#))?
    (?P<number>[0-9]{{1,15}})(?(project)(?:[/?\#]\S*|[\]>'`.,:;]*))""",
    re.IGNORECASE | re.VERBOSE,
)


def named_by(word: str, alone: bool) -> Node | None:
    """`WEB-123`, its URL and `#123` name an item wherever they stand. `123` does so only alone.

    So do the key and the URL that an imported item had at its source, and a commit's hash.
    """
    if derived.HASH.fullmatch(word) and not word.isdigit():
        return Is("commit", word)
    found = _KEY.fullmatch(word)
    if not found or not (alone or found["project"] or found["hash"]):
        return Is("imported-from", word) if address_of(word) else None
    number = Range("number", found["number"], found["number"])
    if not found["project"]:
        commit = [Is("commit", word)] if derived.HASH.fullmatch(word) else []
        return Or((number, Is("former_key", f"#{int(found['number'])}"), *commit))
    former = Is("former_key", f"{found['project']}-{int(found['number'])}")
    return Or((And((Is("project", found["project"]), number)), former))


item_index = Index(
    "items",
    Item,
    [
        Text("title", "title"),
        Text("body", "description"),
        Text("comments", "comments__body"),
        Text("labels", "labels__name", scope=False),
        Text("original", "original", scope=False, without=ORIGINAL_CHOICES),
        Text("attachments", ("attachments__name", "attachments__text")),
        Lookup("original", tuple(f"original__{name}" for name in ORIGINAL_CHOICES), worded=True),
        *(each for field in FIELDS.values() if field.searched for each in field.indexed()),
        Lookup("commenter", "comments__author__username", resolve=usernames),
        Lookup(
            "updater",
            ("comments__author__username", "changes__actor__username"),
            resolve=usernames,
        ),
        Lookup("mentions", "mentions__person", resolve=usernames),
        Lookup("project", "project__key"),
        Lookup("former_key", ("former_keys__key", "original__key"), hidden=True),
        Number("comments", "comments__pk"),
        Number("number", "number", hidden=True),
        Number("duplicate_of", "duplicate_of", hidden=True),
    ],
    guard="project",
    secret="confidential",
    recency="updated",
    origin="created",
    duplicate_of="duplicate_of",
    languages="project__languages",
    sorts={
        **{field.filter: (field.filter,) for field in FIELDS.values() if field.orders},
        "key": ("project", "number"),
    },
    shorthands={
        "open": derived.OPEN,
        "closed": derived.CLOSED,
        "overdue": derived.overdue,
        "blocked": derived.blocked,
        "watching": derived.watching,
        "issue": EVERYTHING,
        **{each: Is("type", each) for each in Type.values},
        **{
            each.filter: Is(each.filter, "true")
            for each in FIELDS.values()
            if isinstance(each, Flag)
        },
    },
    shortcut=named_by,
    derived=derived.FILTERS,
    runtime_fields=names.custom_fields,
    runtime_paths=("fields",),
    renamed_values=names.renamed_values,
)
names.watch(item_index)

RESERVED_NAMES = {
    *KEYWORDS,
    *item_index.signatures,
    *item_index.derivations,
    *item_index.grammar.aliases,
    *FIELDS,
    "key",
    "body",
}
"""What no custom field may be called."""


def searcher_for(
    viewer: Viewer | None,
    timezone: tzinfo = UTC,
    *,
    only: Collection[str] | None = None,
    corrects: bool = True,
    pinned: bool = False,
) -> Searcher:
    """No viewer means the terminal, which sees everything and can wait for a rebuild.

    `only` keeps it to the projects with these keys. One that is `pinned` serves one request.
    """
    reader = permissions.reader(viewer)
    sees_all = reader is None and only is None
    within, cleared, reported_to = [], [], []
    for key, is_public, is_member, is_reporter in () if sees_all else sql.projects(reader):
        if only is None or key in only:
            within += [key] if is_public or is_member else []
            cleared += [key] if is_member and permissions.is_cleared(reader) else []
            reported_to += [key] if is_reporter and not is_member else []
    return Searcher(
        item_index,
        within=None if sees_all else within,
        cleared=cleared,
        also=[pk for [pk] in sql.reports(viewer.pk, reported_to)] if viewer and viewer.pk else (),
        user=viewer,
        timezone=timezone,
        patient=viewer is None,
        corrects=corrects,
        pinned=pinned,
    )


def local_searcher(viewer: Viewer) -> Searcher:
    """The same, for the page being served, and in its time zone."""
    return searcher_for(viewer, get_current_timezone(), pinned=True)


def search_unattended(viewer: Viewer, query: str, time_zone: str) -> Results:
    """Every match, for an alert or a webhook. Nobody would see a correction, so none is made."""
    upkeep.wait_for_commits(item_index)  # A webhook learns of an edit before its reply.
    with override(time_zone):
        return searcher_for(viewer, get_current_timezone(), corrects=False).search(
            query, limit=None
        )


def facets_for(searcher: Searcher) -> tuple[str, ...]:
    """`FACETS`, and the custom fields that the viewer's projects show in the sidebar."""
    within, lookups = searcher.within, searcher.grammar.lookups
    added = (
        name
        for project, name in _custom_facets(item_index.fields_version)
        if (within is None or project in within) and name in lookups
    )
    return (*FACETS, *dict.fromkeys(added))


@lru_cache(maxsize=1)
def _custom_facets(version: str | None) -> list[tuple[str, str]]:
    shown = CustomField.objects.filter(is_facet=True).values_list("project__key", "name")
    return list(shown) if version else []

"""The filters that have no column: they follow from other fields, or depend on who asks.

Links come from SQL when a query names them, since one to a hidden item must count for nothing.
"""

import re
from collections.abc import Iterator
from functools import partial
from math import inf
from typing import Any

from django.db.models import CharField, Count, QuerySet, Value
from django.db.models.functions import Coalesce, Concat
from django.utils import timezone

from search import QueryError
from search.query.ranges import interval
from search.query.tree import NOTHING, Among, And, Is, Node, Not, Or, Range, any_of
from search.schema import Derived
from tracker import permissions, spans, sql
from tracker.fields import LINKS
from tracker.fields.links import ItemLink, ItemLinks
from tracker.markdown.addresses import address_of
from tracker.models import Attachment, Item, SourceName, Status, User, Watch
from tracker.permissions import Actor

HEX = "[0-9a-f]+"
HASH = re.compile("[0-9a-f]{7,64}", re.IGNORECASE)
CLOSED = Is("status", Status.CLOSED.value)
OPEN = any_of(Is("status", each) for each in Status.values if each != Status.CLOSED)


def overdue(viewer: Actor) -> Node:
    return And((OPEN, Range("due", high="today", inclusive=False)))


def blocked(viewer: Actor) -> Node:
    rows = sql.open_blockers(permissions.reader(viewer), None)
    return Among("is:blocked", frozenset(pk for [pk] in rows))


def watching(viewer: Actor) -> Node:
    """As `notifications.watching` has it."""
    if not isinstance(viewer, User):
        return NOTHING
    choices = dict(Watch.objects.filter(user=viewer).values_list("item", "watching"))
    chosen = frozenset(filter(choices.get, choices))
    takes_part = any_of(Is(role, "@me") for role in ("owner", "reporter", "commenter"))
    left = Among("no longer watched", frozenset(choices) - chosen)
    return Or((Among("watched by choice", chosen), And((takes_part, Not(left)))))


def open_on(asked: Range, viewer: Actor) -> Node:
    """A closed item with no date is open on no day, since nobody knows which."""
    day = asked.high or asked.low
    if not (day and asked.low and asked.inclusive) or asked.high not in (None, asked.low):
        raise QueryError("open-on takes one date, such as 2024-06-30, 2024-06 or -2w.")
    later, end = Range("closed", low=day, inclusive=False), _end_of(day)
    closed = frozenset(each.item for each in spans.earlier_closings() if each.reaches(end))
    since = Not(Among("closed then, and reopened since", closed))
    return And((Range("created", high=day), Or((OPEN, later)), since))


def was_in(asked: Is, viewer: Actor) -> Node:
    """What a milestone had when it was closed, or has now. With `@DAY`, at the end of that day."""
    if asked.value is None or asked.prefix:
        raise QueryError("was-in takes a milestone, such as 2.0, WEB/2.0 or 2.0@2024-06-30.")
    name, end = asked.value, inf
    if dated := re.fullmatch(r"(.+)@(\d{4}-\d\d-\d\d)", name):
        name, end = dated[1], _end_of(dated[2])
    milestones = spans.milestones_called(viewer, name)
    pks = (each.item for each in spans.stays(viewer, milestones) if each.reaches(end))
    return Among(f"was-in:{asked.value}", frozenset(pks))


def _end_of(day: str) -> float:
    try:
        return interval(Range("", high=day), timezone.localtime())[1]
    except ValueError:
        raise QueryError(f"“{day}” is not a date.") from None


def _links(field: ItemLink | ItemLinks, viewer: Actor) -> QuerySet[Any]:
    rows, _, far = field.pairs
    return rows.filter(permissions.sees_item(permissions.reader(viewer), f"{far}__"))


def _linked(field: ItemLink | ItemLinks, asked: Is, viewer: Actor) -> Node:
    _, near, far = field.pairs
    links = _links(field, viewer).values_list(near, flat=True)
    if asked.value is None:
        return Not(Among(f"has:{field.filter}", frozenset(links)))
    label = f"{field.filter}:{asked.value}"
    if asked.prefix:
        key = Concat(f"{far}__project__key", Value("-"), f"{far}__number", output_field=CharField())
        begun = links.alias(key=key).filter(key__startswith=asked.value.upper())
        return Among(f"{label}*", frozenset(begun))
    named = permissions.visible_items(viewer).with_keys([asked.value]).values_list("pk", flat=True)
    return Among(label, frozenset(links.filter(**{f"{far}__in": list(named)})))


def _keys(field: ItemLink | ItemLinks, viewer: Actor) -> Iterator[tuple[int, str]]:
    _, near, far = field.pairs
    rows = _links(field, viewer).values_list(f"{far}__project__key", f"{far}__number", near)
    return ((pk, f"{project}-{number}") for project, number, pk in sorted(rows))


def imported_from(asked: Is, viewer: Actor) -> Node:
    """The item that an issue's URL or key at its source now stands for."""
    if asked.value is None or asked.prefix:
        raise QueryError("imported-from takes the URL or the key that an item had at its source.")
    name = address_of(asked.value) or asked.value.upper()
    found = SourceName.objects.items([name], permissions.visible_items(viewer).as_links())
    return Among(f"imported-from:{asked.value}", frozenset(item.pk for item in found.values()))


def commit(asked: Is, viewer: Actor) -> Node:
    """The items that a commit names, by the start of its hash."""
    links = permissions.visible_code(viewer).exclude(sha="").values_list("item", flat=True)
    if asked.value is None:
        return Not(Among("has:commit", frozenset(links)))
    start = asked.value.lower()
    # Unlike LIKE, a range uses the index.
    found = links.filter(sha__gte=start, sha__lt=f"{start}g") if re.fullmatch(HEX, start) else ()
    return Among(f"commit:{start}", frozenset(found))


def attachment(asked: Is, viewer: Actor) -> Node:
    """The items that have a file of this name."""
    files = Attachment.objects.exclude(item=None).order_by().values_list("item", flat=True)
    if asked.value is None:
        return Not(Among("has:attachment", frozenset(files)))
    named = files.filter(**{"name__istartswith" if asked.prefix else "name__iexact": asked.value})
    return Among(f"attachment:{asked.value}", frozenset(named))


def fingerprint(asked: Is, viewer: Actor) -> Node:
    crashes = Item.objects.filter(fingerprint__isnull=False).values_list("pk", flat=True)
    if asked.value is None:
        return Not(Among("has:fingerprint", frozenset(crashes)))
    test = "fingerprint__istartswith" if asked.prefix else "fingerprint__iexact"
    return Among(f"fingerprint:{asked.value}", frozenset(crashes.filter(**{test: asked.value})))


def occurrences(viewer: Actor) -> QuerySet[Any, Any]:
    """Not in the index, so that a crash that is posted a thousand times is indexed once."""
    crashes = Item.objects.filter(fingerprint__isnull=False)
    return crashes.values_list("pk", Coalesce("occurrences", 1))


def duplicates(viewer: Actor) -> QuerySet[Any, Any]:
    seen = permissions.visible_items(viewer).filter(duplicate_of__gt=0)  # A range uses the index.
    return seen.values_list("duplicate_of").annotate(Count("pk"))


FILTERS = [
    Derived("attachment", attachment, cost=5),
    Derived("commit", commit),
    Derived("duplicates", counts=duplicates, cost=2),
    Derived("fingerprint", fingerprint, cost=2),
    Derived("occurrences", counts=occurrences, cost=2),
    Derived("imported-from", imported_from, cost=2),
    Derived("open-on", open_on, is_date=True, cost=2),
    Derived("was-in", was_in, cost=10),
    *(
        Derived(field.filter, partial(_linked, field), values=partial(_keys, field), cost=5)
        for field in LINKS.values()
        if field.searched
    ),
]

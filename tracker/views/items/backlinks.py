"""What other items did to this one: they mentioned it, or linked to it."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from more_itertools import unique_everseen

from tracker import permissions, sql
from tracker.fields import LINKS
from tracker.models import Change, FormerKey, Item, Mention, SourceName, User
from tracker.models.people import Viewer
from tracker.permissions import Reader

SENTENCES = {
    "mention": "mentioned this in",
    "parent": "added the sub-item",
    "duplicate_of": "marked this as the original of",
    "blocks": "marked this as blocked by",
    "blocked_by": "marked this as blocking",
    "related": "marked this as related to",
}


class Backlink(NamedTuple):
    kind: str
    source: Item
    actor: User | None
    created: datetime
    pk: int
    anchor: str = ""

    @property
    def sentence(self) -> str:
        return SENTENCES[self.kind]


def backlinks_to(item: Item, viewer: Viewer) -> list[Backlink]:
    """From the items that the viewer sees: each one's first mention, and the links that stand."""
    reader = permissions.reader(viewer)
    mentions = sorted(_mentions(item, reader), key=lambda each: each.created)
    found = [*mentions, *_links(item, reader)]
    return list(unique_everseen(found, lambda each: (each.kind, each.source.pk)))


def _mentions(item: Item, reader: Reader) -> Iterator[Backlink]:
    keys = [item.key, *(key for _, key in sql.linked([item.pk], (FormerKey, "item", "key")))]
    keys += SourceName.objects.of(keys)
    if not (pks := [pk for [pk] in _mentions_of(reader, item.pk, keys)]):
        return
    mentions = Mention.objects.filter(pk__in=pks)
    related = ("item__project", "item__reporter", "comment__author", "change__actor")
    long_texts = ("item__description", "comment__body", "change__old", "change__new")
    for each in mentions.select_related(*related).defer(*long_texts):
        if comment := each.comment:
            anchor = f"#comment-{comment.pk}"
            yield Backlink("mention", each.item, comment.author, comment.created, each.pk, anchor)
        elif change := each.change:
            yield Backlink("mention", each.item, change.actor, change.created, each.pk)
        else:
            yield Backlink("mention", each.item, each.item.reporter, each.item.created, each.pk)


@sql.prepared
def _mentions_of(reader: Reader, pk: int, keys: list[str]) -> sql.Rows:
    seen = Mention.objects.filter(permissions.sees_item(reader, "item__"))
    return seen.filter(key__in=keys).exclude(item=pk).values_list("pk")


def _links(item: Item, reader: Reader) -> Iterator[Backlink]:
    """A link is in the history of the item where it was made, so it is read from there."""
    changes = _changes_of_links_to(reader, item.pk)
    if pks := [pk for pk, old, new in changes if item.pk in _ids(new) and item.pk not in _ids(old)]:
        made = Change.objects.filter(pk__in=pks).select_related("item__project", "actor")
        for each in made.defer("item__description").order_by("-pk"):
            yield Backlink(each.field, each.item, each.actor, each.created, each.pk)


@sql.prepared
def _changes_of_links_to(reader: Reader, pk: int) -> sql.Rows:
    linking = Q()
    for name, field in LINKS.items():
        rows, near, far = field.pairs
        linking |= Q(field=name, item__in=rows.filter(**{far: pk}).values(near))
    seen = Change.objects.filter(permissions.sees_item(reader, "item__"), linking)
    by_people = seen.filter(actor__isnull=False)  # Not an import's.
    return by_people.order_by().values_list("pk", "old", "new")


def _ids(value: int | list[int] | None) -> list[int] | list[int | None]:
    return value if isinstance(value, list) else [value]

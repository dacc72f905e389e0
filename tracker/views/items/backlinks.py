"""What other items did to this one: they mentioned it, or linked to it."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from more_itertools import unique_everseen

from tracker import permissions
from tracker.fields import LINKS
from tracker.models import Change, Item, Mention, SourceName, User
from tracker.models.people import Viewer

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
    seen = permissions.sees_item(permissions.reader(viewer), "item__")
    mentions = sorted(_mentions(item, seen), key=lambda each: each.created)
    found = [*mentions, *_links(item, seen)]
    return list(unique_everseen(found, lambda each: (each.kind, each.source.pk)))


def _mentions(item: Item, seen: Q) -> Iterator[Backlink]:
    keys = [item.key, *item.former_keys.values_list("key", flat=True)]
    keys += SourceName.objects.of(keys)
    mentions = Mention.objects.filter(seen, key__in=keys).exclude(item=item)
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


def _links(item: Item, seen: Q) -> Iterator[Backlink]:
    """A link is in the history of the item where it was made, so it is read from there."""
    linking = Q()
    for name, field in LINKS.items():
        rows, near, far = field.pairs
        linking |= Q(field=name, item__in=rows.filter(**{far: item}).values(near))
    by_people = Change.objects.filter(seen, linking, actor__isnull=False)  # Not an import's.
    for each in (
        by_people.select_related("item__project", "actor")
        .defer("item__description")
        .order_by("-pk")
    ):
        if item.pk in _ids(each.new) and item.pk not in _ids(each.old):
            yield Backlink(each.field, each.item, each.actor, each.created, each.pk)


def _ids(value: int | list[int] | None) -> list[int] | list[int | None]:
    return value if isinstance(value, list) else [value]

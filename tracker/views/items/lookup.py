"""Finds what a URL names. What the viewer may not see is answered as if it did not exist."""

from collections.abc import Sequence

from django.http import Http404
from django.shortcuts import get_object_or_404

from tracker.actions import require
from tracker.models import Comment, Item, Role
from tracker.models.people import Viewer

NOT_FOUND = "There is no such item, or you cannot see it."


def get_item_or_404(viewer: Viewer, key: str) -> Item:
    items = Item.objects.visible_to(viewer).with_keys([key])
    for item in items.select_related("project", "owner", "reporter", "milestone"):
        return item
    raise Http404(NOT_FOUND)


def get_writable_item(viewer: Viewer, key: str) -> Item:
    item = get_item_or_404(viewer, key)
    require(viewer, item.project, Role.MEMBER)
    return item


def get_comment_or_404(item: Item, pk: int) -> Comment:
    return get_object_or_404(item.comments.select_related("author"), pk=pk)


def without_nul(text: str) -> str:
    """Text to look something up by. PostgreSQL refuses NUL, and nothing stored holds one."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def in_order(viewer: Viewer, pks: Sequence[int]) -> list[Item]:
    """The items that a search found, checked once more against what the viewer may see."""
    items = Item.objects.visible_to(viewer).as_links().in_bulk(pks)
    return [items[pk] for pk in pks if pk in items]

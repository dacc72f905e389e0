"""Finds what a URL names. What the viewer may not see is answered as if it did not exist."""

import re
from collections.abc import Sequence

from django.http import Http404
from django.shortcuts import get_object_or_404

from tracker import permissions
from tracker.models import Comment, Item, Project, Role
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY

NOT_FOUND = "There is no such item, or you cannot see it."


def get_project_or_404(viewer: Viewer, key: str, role: Role = Role.VIEWER) -> Project:
    if re.fullmatch(PROJECT_KEY, key.upper()):
        for project in permissions.visible_projects(viewer).filter(key=key.upper()):
            permissions.require(viewer, project, role)
            return project
    raise Http404("There is no such project, or you cannot see it.")


def get_item_or_404(viewer: Viewer, key: str) -> Item:
    for item in (
        permissions.visible_items(viewer)
        .with_keys([key])
        .select_related("project", "owner", "reporter")
    ):
        return item
    raise Http404(NOT_FOUND)


def get_writable_item(viewer: Viewer, key: str) -> Item:
    item = get_item_or_404(viewer, key)
    permissions.require(viewer, item.project, Role.MEMBER)
    return item


def get_comment_or_404(item: Item, pk: int) -> Comment:
    return get_object_or_404(item.comments.select_related("author"), pk=pk)


def in_order(viewer: Viewer, pks: Sequence[int]) -> list[Item]:
    """The items that a search found, checked once more against what the viewer may see."""
    items = permissions.visible_items(viewer).as_links().in_bulk(pks)
    return [items[pk] for pk in pks if pk in items]

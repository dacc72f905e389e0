"""Finds what a URL names. What the viewer may not see is answered as if it did not exist."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, cast

from django.http import Http404
from django.shortcuts import get_object_or_404

from tracker import permissions, sql
from tracker.fields import BACKWARDS, LINKS
from tracker.models import Comment, Item, Label, Milestone, Project, Repository, Role, User, Webhook
from tracker.models.items import split_keys
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY

NOT_FOUND = "There is no such item, or you cannot see it."


def get_project_or_404(viewer: Viewer, key: str, role: Role = Role.VIEWER) -> Project:
    if re.fullmatch(PROJECT_KEY, key.upper()):
        for project in permissions.visible_projects(viewer).filter(key=key.upper()):
            permissions.require(viewer, project, role)
            return project
    raise Http404("There is no such project, or you cannot see it.")


def roles_in(viewer: Viewer, project: Project) -> set[Role]:
    """Each role whose rights the viewer has there."""
    rows = _roles_held(permissions.reader(viewer), project.pk)
    return {role for held in rows for role in compress(Role, held)}


@sql.prepared
def _roles_held(reader: permissions.Reader, project: int) -> sql.Rows:
    held = {role.name: permissions.has_role(reader, "pk", role) for role in Role}
    return Project.objects.filter(pk=project).annotate(**held).values_list(*held)


def outside_reader(item: Item, viewer: Viewer) -> User | None:
    """The item's reporter, if the viewer is a member who should know that they read along."""
    is_told = item.reporter_id and _from_outside(permissions.reader(viewer), item.pk)
    return item.reporter if is_told else None


@sql.prepared
def _from_outside(reader: permissions.Reader, pk: int) -> sql.Rows:
    own = Item.objects.filter(permissions.has_role(reader, "project", Role.MEMBER), pk=pk)
    return own.filter(permissions.from_outside()).values_list("pk")


def get_item_or_404(viewer: Viewer, key: str) -> Item:
    for project, number in split_keys([key]):
        for [pk] in _with_key(permissions.reader(viewer), project, number, f"{project}-{number}"):
            for item in Item.objects.select_related("project", "owner", "reporter").filter(pk=pk):
                return item
    raise Http404(NOT_FOUND)


@sql.prepared
def _with_key(reader: permissions.Reader, project: str, number: int, key: str) -> sql.Rows:
    """`with_keys`, for one key and among the items that the reader sees."""
    seen = Item.objects.filter(permissions.sees_item(reader)).values_list("pk")
    return seen.filter(project__key=project, number=number).union(seen.filter(former_keys__key=key))


def get_writable_item(viewer: Viewer, key: str, role: Role = Role.MEMBER) -> Item:
    item = get_item_or_404(viewer, key)
    permissions.require(viewer, item.project, role)
    return item


def get_comment_or_404(item: Item, pk: int) -> Comment:
    return get_object_or_404(item.comments.select_related("author"), pk=pk)


def get_repository_or_404(viewer: Viewer, key: str, pk: int) -> Repository:
    return get_object_or_404(get_project_or_404(viewer, key, Role.ADMIN).repositories, pk=pk)


def get_webhook_or_404(viewer: Viewer, pk: int) -> Webhook:
    permissions.require_superuser(viewer)
    return get_object_or_404(Webhook, pk=pk)


def get_writable_milestone(viewer: Viewer, pk: int) -> Milestone:
    milestone = get_object_or_404(permissions.visible_milestones(viewer), pk=pk)
    permissions.require(viewer, milestone.project, Role.MEMBER)
    return milestone


def get_editable_label(viewer: Viewer, pk: int) -> Label:
    label = get_object_or_404(permissions.visible_labels(viewer), pk=pk)
    permissions.require(viewer, cast(Project, label.project), Role.ADMIN)
    return label


def in_order(viewer: Viewer, pks: Sequence[int]) -> list[Item]:
    """The items that a search found, checked once more against what the viewer may see."""
    items = permissions.visible_items(viewer).as_links().in_bulk(pks)
    return [items[pk] for pk in pks if pk in items]


def linked_items(viewer: Viewer, item: Item, values: Mapping[str, Any]) -> dict[str, list[Item]]:
    """Those that the viewer sees, from both ends. `values` are the item's, from `fields.read`."""
    ids = {
        name: {*values.get(name, ())} if field.takes_several else {values.get(name)}
        for name, field in LINKS.items()
    }
    for name, field in BACKWARDS.items():
        ids[name] = {pk for _, pk in sql.linked([item.pk], (Item, field.name, "pk"))}
    linked: list[Item] = []
    if wanted := {pk for pks in ids.values() for pk in pks if pk}:
        visible = permissions.visible_items(viewer).as_links().select_related("owner")
        linked += visible.filter(pk__in=wanted).order_by("project__key", "number")
    return {name: [each for each in linked if each.pk in pks] for name, pks in ids.items()}

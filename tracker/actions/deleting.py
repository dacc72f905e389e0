"""Deleting what items refer to. Each item that loses a value has that in its history."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from search import upkeep
from tracker.actions import store
from tracker.actions.bulk import apply_to_all
from tracker.fields.base import Values
from tracker.models import Invitation, Item, Label, Milestone, Project, Role, User
from tracker.permissions import Actor, require, require_label, require_superuser, role_to_delete
from tracker.search_index import item_index


@transaction.atomic
def delete_item(actor: Actor, item: Item) -> None:
    """Its duplicates become duplicates of its own original, if it has one."""
    require(actor, item.project, role_to_delete(actor, item.reporter_id))
    locked = store.lock(item)
    try:
        with transaction.atomic():
            _release(actor, locked.duplicates.all(), {"duplicate_of": locked.duplicate_of_id})
    except ValidationError:  # Older data may hold a circle of duplicates.
        _release(actor, locked.duplicates.all(), {"duplicate_of": None})
    locked.delete()


@transaction.atomic
def delete_project(actor: Actor, project: Project) -> None:
    require(actor, project, Role.ADMIN)
    elsewhere = Item.objects.filter(duplicate_of__project=project).exclude(project=project)
    _release(actor, elsewhere, {"duplicate_of": None})
    invitations = Invitation.objects.filter(projects=project)
    invitations.exclude(projects__in=Project.objects.exclude(pk=project.pk)).delete()
    if project.custom_fields.exists():
        upkeep.fields_changed(item_index)
    project.delete()


@transaction.atomic
def delete_milestone(actor: Actor, milestone: Milestone) -> None:
    require(actor, milestone.project, Role.MEMBER)
    _release(actor, milestone.items.all(), {"milestone": None})
    milestone.delete()


@transaction.atomic
def delete_label(actor: Actor, label: Label) -> None:
    require_label(actor, label)
    _release(actor, label.items.all(), {"remove_labels": [label.name]})
    label.delete()


@transaction.atomic
def delete_user(actor: Actor, user: User) -> None:
    require_superuser(actor)
    _release(actor, user.owned.all(), {"owner": None})
    user.delete()


def _release(actor: Actor, items: QuerySet[Item], wish: Values) -> None:
    apply_to_all(actor, list(items.values_list("pk", flat=True)), wish)

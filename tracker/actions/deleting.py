"""Deleting what items refer to. Each item that loses a value has that in its history."""

import time
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from more_itertools import chunked

from tracker.actions import store
from tracker.actions.bulk import apply_to_all
from tracker.actions.labels import require_admin_of
from tracker.fields import BACKWARDS, LINKS, history
from tracker.fields.base import Values
from tracker.models import Change, Invitation, Item, Label, Milestone, Project, Role, User
from tracker.permissions import Actor, person, require, require_superuser, role_to_delete

DELETED_AT_ONCE = 1_000
SECONDS_BETWEEN = 0.1  # A writer that waits for SQLite tries again this often.


@transaction.atomic
def delete_item(actor: Actor, item: Item) -> None:
    """Its duplicates become duplicates of its own original, if it has one."""
    require(actor, item.project, role_to_delete(actor, item.reporter_id, Role.MEMBER))
    locked = store.lock(item)
    _note_deletion(actor, locked.project, [item.pk], Item.objects.filter(pk=item.pk))
    if locked.duplicate_of_id:
        # Older data may hold a circle of duplicates.
        with suppress(ValidationError), transaction.atomic():
            _release(actor, locked.duplicates.all(), {"duplicate_of": locked.duplicate_of_id})
    locked.delete()


def delete_project(actor: Actor, project: Project) -> None:
    """In batches, so that other writers get their turns."""
    require(actor, project, Role.ADMIN)
    for pks in chunked(project.items.values_list("pk", flat=True), DELETED_AT_ONCE):
        with transaction.atomic():
            _note_deletion(actor, project, pks, project.items.all())
            Item.objects.filter(pk__in=pks).delete()
        time.sleep(SECONDS_BETWEEN * (len(pks) == DELETED_AT_ONCE))
    with transaction.atomic():
        invitations = Invitation.objects.filter(projects=project)
        invitations.exclude(projects__in=Project.objects.exclude(pk=project.pk)).delete()
        project.delete()


def _note_deletion(actor: Actor, project: Project, pks: list[int], going: QuerySet[Item]) -> None:
    """In the history of each item that is linked to one of these, and is not `going` too."""
    ends = {name: field.pairs for name, field in LINKS.items()}
    ends |= {name: (f.pairs[0], f.pairs[2], f.pairs[1]) for name, f in BACKWARDS.items()}
    for name, (rows, near, far) in ends.items():
        lost = rows.filter(**{f"{far}__in": pks}).exclude(**{f"{near}__in": going})
        links = list(lost.values_list(near, far))
        gone = {
            pk: {"key": item.key, "project": project.pk}
            | {"public": project.is_public and not item.confidential}
            for pk, item in Item.objects.as_links().in_bulk({pk for _, pk in links}).items()
        }
        Change.objects.bulk_create(
            Change(
                item_id=pk, actor=person(actor), field=history.DELETED, old=gone[other], new=name
            )
            for pk, other in links
        )


@transaction.atomic
def delete_milestone(actor: Actor, milestone: Milestone) -> None:
    require(actor, milestone.project, Role.MEMBER)
    _release(actor, milestone.items.all(), {"milestone": None})
    milestone.delete()


@transaction.atomic
def delete_label(actor: Actor, label: Label) -> None:
    require_admin_of(actor, label)
    _release(actor, label.items.all(), {"remove_labels": [label.name]})
    label.delete()


@transaction.atomic
def delete_user(actor: Actor, user: User) -> None:
    require_superuser(actor)
    _release(actor, user.owned.all(), {"owner": None})
    user.delete()


def _release(actor: Actor, items: QuerySet[Item], wish: Values) -> None:
    apply_to_all(actor, list(items.values_list("pk", flat=True)), wish)

"""Closing and reopening a milestone."""

from django.db import transaction

from tracker.actions.bulk import bulk_edit
from tracker.models import BulkEdit, Milestone, Role, Status
from tracker.permissions import Actor, require


@transaction.atomic
def close_milestone(
    actor: Actor, milestone: Milestone, /, **for_open_items: object
) -> BulkEdit | None:
    """Its open items get any fields that are given, such as another `milestone`."""
    require(actor, milestone.project, Role.MEMBER)
    milestone.is_closed = True
    milestone.save(update_fields=["is_closed"])
    pks = list(milestone.items.exclude(status=Status.CLOSED).values_list("pk", flat=True))
    return bulk_edit(actor, pks, **for_open_items) if pks and for_open_items else None


def reopen_milestone(actor: Actor, milestone: Milestone) -> None:
    require(actor, milestone.project, Role.MEMBER)
    milestone.is_closed = False
    milestone.save(update_fields=["is_closed"])

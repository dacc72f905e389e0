"""Editing many items at once, and undoing that."""

from collections import defaultdict
from collections.abc import Collection

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from more_itertools import chunked, map_reduce

from tracker import fields, limits, notifications, permissions
from tracker.actions import rules, store
from tracker.fields import DETAILS, FIELDS, INPUTS
from tracker.fields.base import Values
from tracker.models import BulkEdit, Change, Item, Project, Role
from tracker.permissions import Actor, person


def bulk_edit(actor: Actor, pks: Collection[int], /, **given: object) -> BulkEdit:
    """Edits all of these items or none. Those deleted since they were chosen are passed over."""
    wish = fields.check(given)
    if not wish:
        raise ValidationError("Choose something to change.")
    allowed = {*(DETAILS if len(pks) > 1 else fields.PICKED), "fields"}
    if refused := [name for name in wish if INPUTS[name].name not in allowed]:
        raise ValidationError(f"Set {', '.join(refused)} on one item at a time.")
    check_bulk_size(len(pks))
    with transaction.atomic():
        if projects := _writable_projects(actor, pks):
            wish = rules.choose(actor, projects, wish)
        edit = BulkEdit.objects.create(actor=person(actor), fields=wish, chosen=len(pks))
        edit.changed = apply_to_all(actor, pks, wish, edit)
        edit.save(update_fields=["changed"])
    return edit


def apply_to_all(
    actor: Actor, pks: Collection[int], wish: Values, edit: BulkEdit | None = None
) -> int:
    """Gives how many items changed. The caller has checked the wish and the actor's rights."""
    events = []
    for items in store.lock_all(pks):
        plan = rules.plan(actor, dict.fromkeys(items, wish))
        events += store.update(person(actor), plan.differences, edit)
    notifications.announce(person(actor), events)
    return len(events)


def undo_bulk_edit(actor: Actor, edit: BulkEdit) -> None:
    """Puts back every value that nobody has changed since."""
    if not permissions.undoable_edits(actor).contains(edit):
        raise PermissionDenied("Only the person who made a bulk edit can undo it.")
    with transaction.atomic():
        if not BulkEdit.objects.filter(pk=edit.pk, restored=None).update(restored=0):
            raise ValidationError("This bulk edit has already been undone.")
        pks = set(edit.changes.values_list("item", flat=True))
        _writable_projects(actor, pks)
        events = []
        for items in store.lock_all(pks):
            plan = rules.plan(actor, _earlier_values(edit, items), restoring=True)
            events += store.update(person(actor), plan.differences, edit)
        edit.restored = len(events)
        edit.save(update_fields=["restored"])
        notifications.announce(person(actor), events)


def check_bulk_size(count: int) -> None:
    if count > limits.BULK_EDIT_ITEMS:
        raise ValidationError(
            f"That is {count:,} items; one bulk edit takes at most {limits.BULK_EDIT_ITEMS:,}."
        )


def _writable_projects(actor: Actor, pks: Collection[int]) -> set[Project]:
    """The items' projects, or PermissionDenied unless the actor may write in them all."""
    projects = {
        project
        for some in chunked(pks, store.BATCH)
        for project in Project.objects.filter(
            pk__in=Item.objects.filter(pk__in=some).values("project")
        )
    }
    permissions.require_everywhere(actor, projects, Role.MEMBER)
    return projects


def _earlier_values(edit: BulkEdit, items: list[Item]) -> dict[Item, Values]:
    by_pk = {item.pk: item for item in items}
    made = list(edit.changes.filter(item__in=by_pk).order_by("pk"))
    by_field = map_reduce(made, lambda change: change.field)
    current = fields.read(by_pk, (FIELDS[name] for name in by_field))
    since = defaultdict(list)
    # A later bulk edit that was itself undone leaves nothing to protect.
    later = Change.objects.filter(
        item__in=by_pk, field__in=by_field, pk__gt=made[0].pk, bulk_edit__restored=None
    )
    for pk, name, old, new in later.values_list("item", "field", "old", "new"):
        since[pk, name].append((old, new))
    homes = {item.pk: item.project_id for item in items}
    homes |= {change.item_id: change.old for change in by_field.get("project", ())}
    wishes: dict[Item, Values] = defaultdict(dict)
    for name, changes in by_field.items():
        field = FIELDS[name]
        olds = field.still_stored([(homes[each.item_id], each.old) for each in changes])
        for change, old in zip(changes, olds, strict=True):
            if old is not None or change.old is None:
                pk = change.item_id
                wishes[by_pk[pk]][name] = field.reverted(
                    current[pk][name], old, change.new, since[pk, name]
                )
    return wishes

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from tracker import limits, notifications
from tracker.actions import history, store, values
from tracker.actions.items import check_owner, find_original
from tracker.actions.store import Difference
from tracker.models import BulkEdit, Change, Item, Milestone, Project, Role, Status, User
from tracker.permissions import Actor, person, require

BATCH = 5_000  # well under the number of parameters that SQLite takes in one statement
TEXTS = frozenset({"title", "description"})


def bulk_edit(actor: Actor, pks: Collection[int], /, **fields: object) -> BulkEdit:
    """Edits all of these items or none. Those deleted since they were chosen are passed over."""
    wanted = values.clean(fields)
    if not wanted:
        raise ValidationError("Choose something to change.")
    if refused := (TEXTS if len(pks) == 1 else TEXTS | {"duplicate_of"}) & wanted.keys():
        raise ValidationError(f"Set {', '.join(sorted(refused))} on one item at a time.")
    check_bulk_size(len(pks))
    with transaction.atomic():
        edit = BulkEdit.objects.create(actor=person(actor), fields=wanted, chosen=len(pks))
        events = []
        for items in locked_batches(pks):
            check_owner(actor, _writable_projects(actor, items), wanted)
            if items and wanted.get("duplicate_of"):
                wanted["duplicate_of"] = find_original(actor, wanted["duplicate_of"], items[0]).pk
            differences = history.compare(items, wanted)
            events += history.record(actor, differences, edit)
            edit.changed += len({each.item for each in differences})
        edit.save(update_fields=["changed"])
        notifications.announce(person(actor), events)
    return edit


def undo_bulk_edit(actor: Actor, edit: BulkEdit) -> None:
    """Puts back every value that nobody has changed since."""
    if actor is not None and not actor.is_superuser and actor.pk != edit.actor_id:
        raise PermissionDenied("Only the person who made a bulk edit can undo it.")
    with transaction.atomic():
        if not BulkEdit.objects.filter(pk=edit.pk, restored=None).update(restored=0):
            raise ValidationError("This bulk edit has already been undone.")
        edit.restored, events = 0, []
        for items in locked_batches(set(edit.changes.values_list("item", flat=True))):
            _writable_projects(actor, items)
            differences = _reversals(edit, items)
            events += history.record(actor, differences, edit)
            edit.restored += len({each.item for each in differences})
        edit.save(update_fields=["restored"])
        notifications.announce(person(actor), events)


def check_bulk_size(count: int) -> None:
    if count > limits.BULK_EDIT_ITEMS:
        raise ValidationError(
            f"That is {count:,} items; one bulk edit takes at most {limits.BULK_EDIT_ITEMS:,}."
        )


def batches(pks: Collection[int]) -> Iterator[list[int]]:
    ordered = sorted(set(pks))
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))


def locked_batches(pks: Collection[int]) -> Iterator[list[Item]]:
    return map(store.lock, batches(pks))


def _writable_projects(actor: Actor, items: list[Item]) -> set[Project]:
    """The items' projects, or PermissionDenied unless the actor may write in them all."""
    projects = {item.project for item in items}
    for project in projects:
        require(actor, project, Role.MEMBER)
    return projects


def _reversals(edit: BulkEdit, items: list[Item]) -> list[Difference]:
    by_pk = {item.pk: item for item in items}
    changes = list(edit.changes.filter(item__in=by_pk).order_by("pk"))
    if not changes:
        return []
    fields = {change.field for change in changes}
    current = store.read(items, fields | {"status", "duplicate_of"})
    later = defaultdict(list)
    # A later bulk edit that was itself undone leaves nothing to protect.
    for change in Change.objects.filter(
        item__in=by_pk, field__in=fields, pk__gt=changes[0].pk, bulk_edit__restored=None
    ):
        later[change.item_id, change.field].append(change)
    gone = _gone(changes, by_pk)
    differences = []
    for change in changes:
        back: object
        values_now = current[change.item_id]
        now, since = values_now[change.field], later[change.item_id, change.field]
        if change.field == "labels":
            back = _labels_back(now, change, since)
        elif (
            since
            or now != change.new
            or change in gone
            # A duplicate is always closed.
            or (
                change.field == "duplicate_of"
                and change.old
                and values_now["status"] != Status.CLOSED
            )
            or (change.field == "status" and values_now["duplicate_of"])
        ):
            continue
        else:
            back = change.old
        if back != now:
            values_now[change.field] = back
            differences.append(Difference(by_pk[change.item_id], change.field, now, back))
    return differences


def _labels_back(now: list[str], change: Change, since: list[Change]) -> list[str]:
    """Takes the change back, but for the labels that a later one has added or removed."""
    settled = {name for each in since for name in {*(each.old or ())} ^ {*(each.new or ())}}
    old, new = {*(change.old or ())} - settled, {*(change.new or ())} - settled
    return sorted({*now} - (new - old) | (old - new))


def _gone(changes: list[Change], items: dict[int, Item]) -> set[Change]:
    """Those whose old owner, original or milestone no longer exists, at least by that name."""

    def old(field: str) -> list[Any]:
        return [*{change.old for change in changes if change.field == field and change.old}]

    left: dict[str, set[Any]] = {
        "owner": {*User.objects.filter(username__in=old("owner")).values_list("username")},
        "duplicate_of": {*Item.objects.filter(pk__in=old("duplicate_of")).values_list("pk")},
        "milestone": {
            *Milestone.objects.filter(name__in=old("milestone")).values_list("name", "project")
        },
    }
    return {
        change
        for change in changes
        if change.old
        and change.field in left
        and left[change.field].isdisjoint(
            [(change.old,), (change.old, items[change.item_id].project_id)]
        )
    }

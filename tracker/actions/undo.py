"""Undoing an edit. It reads the history, so that it spares whatever has been decided since."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from more_itertools import map_reduce

from tracker import fields, notifications, permissions
from tracker.actions import closing, names, rules, store
from tracker.actions.bulk import writable_projects
from tracker.actions.milestones import reopen_milestone
from tracker.fields import FIELDS
from tracker.fields.base import Field, Values
from tracker.models import BulkEdit, Change, Item
from tracker.permissions import Actor, person

COLUMNS = ("pk", "item_id", "field", "old", "new", "created", "was_updated")
Steps = list[tuple[Any, Any]]
"""A field's changes, each as its old and its new value."""


@transaction.atomic
def undo_bulk_edit(actor: Actor, edit: BulkEdit) -> None:
    """Puts back every value that nobody has changed since, and lists the items that it `spared`.

    Its comments go too, unless they have been reworded.
    """
    if not permissions.undoable_edits(actor).contains(edit):
        raise PermissionDenied("Only the person who made a bulk edit can undo it.")
    if not BulkEdit.objects.filter(pk=edit.pk, restored=None).update(restored=0):
        raise ValidationError("This bulk edit has already been undone.")
    pks = set(edit.changes.values_list("item", flat=True))
    comments = edit.comments.filter(edited=None)
    commented = set(comments.values_list("item", flat=True))
    writable_projects(actor, pks | commented)
    comments.delete()
    events, edit.spared = [], []
    for items in store.lock_all(pks):
        own = edit.changes.filter(item__in=[item.pk for item in items]).order_by("pk")
        made = list(own.values_list(*COLUMNS, named=True))
        wishes, spared = _earlier_values(items, made)
        plan = rules.plan(actor, wishes, restoring=True)
        spared |= {item for item, _ in plan.passed_over}
        spared |= {*items} - {each.item for each in plan.differences}
        untouched = {(item.pk, item.updated) for item in items if item not in spared}
        dates = {
            each.item_id: each.was_updated
            for each in made
            if each.was_updated and (each.item_id, each.created) in untouched
        }
        events += store.update(person(actor), plan, edit, dates, in_bulk=len(pks) > 1)
        edit.spared += sorted(item.pk for item in spared)
    names.remove_unused(edit.made if events else ())
    if edit.closed and edit.closed.closed_at and edit.closed.closed_at <= edit.created:
        reopen_milestone(actor, edit.closed)
    edit.restored = len(commented | {each.item_id for each in events})
    edit.save(update_fields=["restored", "spared"])
    notifications.announce(person(actor), events)


def _earlier_values(items: list[Item], made: list[Any]) -> tuple[dict[Item, Values], set[Item]]:
    """What the items are to have again, and those that keep some of what the edit gave them."""
    by_pk = {item.pk: item for item in items}
    by_field = map_reduce(made, lambda change: change.field)
    current = fields.read(by_pk, (FIELDS[name] for name in by_field))
    # A later bulk edit that was itself undone leaves nothing to protect.
    later = Change.objects.filter(item__in=by_pk, pk__gt=made[0].pk, bulk_edit__restored=None)
    rows = later.filter(field__in={*by_field, *closing.NAMES})
    since: dict[tuple[int, str], Steps] = defaultdict(list)
    for pk, name, old, new in rows.values_list("item", "field", "old", "new"):
        since[pk, name].append((old, new))
    homes = {item.pk: item.project_id for item in items}
    homes |= {change.item_id: change.old for change in by_field.get("project", ())}

    wishes: dict[Item, Values] = defaultdict(dict)
    kept: dict[Item, set[str]] = defaultdict(set)
    for name, changes in by_field.items():
        field, here = FIELDS[name], [by_pk[change.item_id] for change in changes]
        olds = _as_now(field, [(homes[each.item_id], each.old) for each in changes])
        news = _as_now(field, [(by_pk[each.item_id].project_id, each.new) for each in changes])
        for item, change, old, new in zip(here, changes, olds, news, strict=True):
            now, steps = current[item.pk][name], since[item.pk, name]
            # Under both names, since a merge makes a step from one to the other look like none.
            steps = [*steps, *_renamed(field, item.project_id, steps)]
            if now != new:  # History may lack a step, as after a write with the ORM.
                steps.append((new, now))
            wishes[item][name] = earlier = field.reverted(now, old, new, steps)
            is_gone = old is None and change.old is not None
            if is_gone:
                del wishes[item][name]
            if is_gone or earlier != field.reverted(now, old, new, ()):
                kept[item].add(name)

    for item, wish in wishes.items():
        # How an item is closed is one decision, and a move changes what its other values mean.
        is_reclosed = any(since[item.pk, name] for name in closing.NAMES)
        bound = closing.NAMES if is_reclosed or kept[item] & closing.NAMES else set()
        for name in [*wish] if "project" in kept[item] else wish.keys() & bound:
            del wish[name]
            kept[item].add(name)
    return wishes, {item for item in kept if kept[item]}


def _as_now(field: Field, values: list[tuple[int, Any]]) -> list[Any]:
    renamed = zip(values, field.renamed(values), strict=True)
    return field.still_stored([(project, value) for (project, _), value in renamed])


def _renamed(field: Field, project: int, steps: Steps) -> Steps:
    if not steps:
        return []
    olds = field.renamed([(project, old) for old, _ in steps])
    news = field.renamed([(project, new) for _, new in steps])
    return list(zip(olds, news, strict=True))

"""Writes items and their history: one with `save()`, or any number in a few queries."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils import timezone
from more_itertools import chunked, map_reduce

from tracker import sql
from tracker.actions import moving
from tracker.actions.rules import Plan
from tracker.fields import CLOSING, FIELDS
from tracker.fields.base import Difference, Proposal, Values
from tracker.models import BulkEdit, Change, FormerMilestone, Item, Project, Resolution, User
from tracker.notifications import Event

BATCH = 4_000  # Well under the number of parameters that SQLite takes in one statement.


def lock(item: Item) -> Item:
    """The item as it now is, locked until the transaction ends."""
    for batch in lock_all([item.pk]):
        return batch[0]
    raise ValidationError(f"{item.key} has been deleted.")


def lock_all(pks: Collection[int]) -> Iterator[list[Item]]:
    """Those that still exist, in batches, locked in an order that cannot deadlock."""
    locked = Item.objects.select_for_update(of=("self",), no_key=True).as_links().order_by("pk")
    batches = (list(locked.filter(pk__in=some)) for some in chunked(sorted({*pks}), BATCH))
    return filter(None, batches)


def save(row: Model, columns: Values) -> None:
    """An item must be new or locked, so that receivers see no stale value."""
    fields: list[Any] = [*map(row._meta.get_field, columns)]
    for field in fields:
        setattr(row, field.attname, field.to_python(columns[field.attname]))
    row.save(update_fields=[field.name for field in fields] if row.pk else None)


def create(project: Project, record: Values) -> Item:
    """Stores a new item, which has every field."""
    [columns] = _columns(project, [record])
    save(item := Item(project=project), columns)
    for field in FIELDS.values():
        if not field.column and record[field.name]:
            field.save(item, [], record[field.name])
    return item


def insert(project: Project, numbers: Sequence[int | None], records: Sequence[Values]) -> list[int]:
    """The same in bulk. Gives their ids."""
    claimed = project.claim_numbers(numbers)
    rows = zip(claimed, _columns(project, records), strict=True)
    sql.insert(Item, [row | {"number": number} for number, row in rows])
    ids = dict(project.items.filter(number__in=claimed).values_list("number", "pk"))
    pks = [ids[number] for number in claimed]
    for field in FIELDS.values():
        if not field.column:
            values = (record[field.name] for record in records)
            given = zip(pks, values, strict=True)
            field.write([Proposal(pk, project.pk, [], new) for pk, new in given if new])
    return pks


def _columns(project: Project, records: Sequence[Values]) -> list[Values]:
    columns = {
        field.column: field.to_column([(project.pk, record[field.name]) for record in records])
        for field in FIELDS.values()
        if field.column
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def update(
    person: User | None,
    plan: Plan,
    bulk_edit: BulkEdit | None = None,
    dates: Mapping[int, datetime] | None = None,
    unrecorded: Collection[int] = (),
    *,
    in_bulk: bool = True,
) -> list[Event]:
    """Stores a plan's differences and their history. The caller announces the events returned.

    An item is marked as updated now, unless `dates` has another time for it. Those that are
    `unrecorded` get no history.
    """
    now, differences = timezone.now(), plan.differences
    columns: dict[Item, Values] = {
        each.item: {"updated": (dates or {}).get(each.item.pk, now)} for each in differences
    }
    lists: list[Difference] = []
    for name, some in map_reduce([*differences, *moving.move(plan)], lambda d: d.field).items():
        if (field := FIELDS[name]).column:
            stored = field.to_column([(each.item.project_id, each.new) for each in some])
            for (item, *_), value in zip(some, stored, strict=True):
                columns[item][field.column] = value
                if name == "project":
                    columns[item]["number"] = item.number
        elif in_bulk:
            field.write([Proposal(i.pk, i.project_id, old, new) for i, _, old, new in some])
        else:
            lists += some
    left = (
        {"item_id": item.pk, "milestone_id": item.milestone_id, "until": now}
        | {"status": item.status, "resolution": item.resolution, "estimate": item.estimate}
        for item, row in columns.items()
        if row.get("milestone_id", item.milestone_id) != item.milestone_id
    )
    sql.insert(FormerMilestone, [*left])
    closings = {each.item for each in differences if each.field == "status"}
    recorded = [
        each
        for each in differences
        if FIELDS[each.field].has_history
        and each.item.pk not in unrecorded
        and not _is_implied_by_closing(each.field, each.old, each.new, each.item in closings)
    ]
    by_whom = {"actor_id": person and person.pk, "bulk_edit_id": bulk_edit and bulk_edit.pk}
    history = (
        {"item_id": item.pk, "created": now, "was_updated": item.updated, "field": name}
        | {"old": FIELDS[name].as_json(old), "new": FIELDS[name].as_json(new), **by_whom}
        for item, name, old, new in recorded
    )
    sql.insert(Change, [*history])
    for note in plan.notes:
        note.actor, note.created = person, now
    Change.objects.bulk_create(plan.notes)
    # Last, since history needs the items as they were, and a receiver may make a later edit.
    if in_bulk:
        sql.update(Item, {item.pk: row for item, row in columns.items()})
    else:
        for item, row in columns.items():
            save(item, row)
        for item, name, old, new in lists:
            FIELDS[name].save(item, old, new)
    by_item = map_reduce(recorded, lambda each: each.item.pk)
    return [Event(pk, changes=some, moment=now) for pk, some in by_item.items()]


def _is_implied_by_closing(name: str, old: Any, new: Any, with_status: bool) -> bool:
    """A plain closing is one change. Its date and closer are those of that change."""
    if name == "resolution":
        return with_status and (old, new) == (None, Resolution.DONE)
    return name in CLOSING and old is None


def note(
    person: User | None, item: Item, what: str, old: Any, new: Any = None, **columns: Any
) -> Change:
    """Records in a locked item's history what happened to a comment, a file or a checklist."""
    change = item.changes.create(actor=person, field=what, old=old, new=new)
    save(item, {"updated": change.created, **columns})
    return change

"""Writes items and their history, in a few queries for any number of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from more_itertools import chunked, map_reduce

from search.tracking import bulk_write
from tracker import sql
from tracker.fields import FIELDS
from tracker.fields.base import Difference, Values
from tracker.models import BulkEdit, Change, Item, Project, User
from tracker.notifications import Event
from tracker.search_index import item_index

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


def insert(project: Project, numbers: Sequence[int | None], records: Sequence[Values]) -> list[int]:
    """Stores new items, each with every field, and gives their ids."""
    claimed = project.claim_numbers(numbers)
    rows: list[Values] = [{"project_id": project.pk, "number": number} for number in claimed]
    for field in FIELDS.values():
        if field.column:
            stored = field.to_column([(project.pk, record[field.name]) for record in records])
            for row, value in zip(rows, stored, strict=True):
                row[field.column] = value
    sql.insert(Item, rows)
    items = Item.objects.filter(project=project, number__in=claimed)
    bulk_write.send(Item, rows=items, fields=None)
    ids = dict(items.values_list("number", "pk"))
    pks = [ids[number] for number in claimed]
    for field in FIELDS.values():
        if not field.column:
            values = (record[field.name] for record in records)
            field.write([(pk, field.default, new) for pk, new in zip(pks, values, strict=True)])
    return pks


def update(
    person: User | None,
    differences: Sequence[Difference],
    bulk_edit: BulkEdit | None = None,
    dates: Mapping[int, datetime] | None = None,
) -> list[Event]:
    """Stores the differences and their history. The caller announces the events returned.

    An item is marked as updated now, unless `dates` has another time for it.
    """
    now = timezone.now()
    columns: dict[int, Values] = {
        each.item.pk: {"updated": (dates or {}).get(each.item.pk, now)} for each in differences
    }
    for name, some in map_reduce(differences, lambda each: each.field).items():
        field, rows = FIELDS[name], [columns[each.item.pk] for each in some]
        if field.column:
            stored = field.to_column([(each.item.project_id, each.new) for each in some])
            for row, value in zip(rows, stored, strict=True):
                row[field.column] = value
        else:
            field.write([(each.item.pk, each.old, each.new) for each in some])
            item_index.touch([each.item.pk for each in some], [name])  # It may bypass the ORM.
    for pks in map_reduce(columns, lambda pk: repr(columns[pk])).values():
        Item.objects.filter(pk__in=pks).update(**columns[pks[0]])
    changes = Change.objects.bulk_create(
        Change(
            item=item, actor=person, created=now, bulk_edit=bulk_edit, field=name, old=old, new=new
        )
        for item, name, old, new in differences
        if FIELDS[name].has_history
    )
    return [
        Event(pk, changes=some)
        for pk, some in map_reduce(changes, lambda each: each.item_id).items()
    ]


def note(person: User | None, item: Item, what: str, old: Any, new: Any = None) -> Change:
    """Records in an item's history what happened to a comment or an attachment."""
    touch(item)
    return item.changes.create(actor=person, created=item.updated, field=what, old=old, new=new)


def touch(item: Item) -> None:
    item.updated = timezone.now()
    Item.objects.filter(pk=item.pk).update(updated=item.updated)

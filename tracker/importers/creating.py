"""Stores a batch of new items in a handful of statements."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import orjson
from django.db import connection
from django.db.models import Model
from django.utils import timezone

from tracker.importers.people import People
from tracker.importers.records import Record
from tracker.importers.snapshots import DEFAULTS, DIGESTED, first_values
from tracker.importers.staging import Entry, digest, stand_in_title
from tracker.models import Comment, ImportedRow, Item, Label, Milestone, Project
from tracker.search_index import item_index

Batch = list[tuple[Entry, Record]]

AS_THEY_ARE = ("type", "status", "estimate", "title", "description")


def usernames(batch: Batch) -> Iterable[str | None]:
    for _, record in batch:
        yield from (record.get("reporter"), record.get("owner"))
        yield from (author for author, _, _ in record.get("comments", ()))


def create(project: Project, batch: Batch, people: People) -> None:
    """Every entry has its number by now."""
    records: list[Record] = [
        DEFAULTS
        | {"title": stand_in_title(entry.number), "reporter": None, "comments": []}
        | record
        for entry, record in batch
    ]
    users = people.ids(usernames(batch))
    milestones = _milestones(project, {record["milestone"] for record in records} - {None})
    labels = _labels({name for record in records for name in record["labels"]})
    now = timezone.now().replace(microsecond=0)
    moment = connection.ops.adapt_datetimefield_value
    numbers = [entry.number for entry, _ in batch]
    dates = [[*map(moment, _dates(record, now))] for record in records]
    items = [
        (
            *(project.pk, number, *(record[field] for field in AS_THEY_ARE)),
            *(record["priority"] or "", users[record["owner"]], users[record["reporter"]]),
            *(milestones.get(record["milestone"]), *times, _json(record["original"])),
        )
        for number, record, times in zip(numbers, records, dates, strict=True)
    ]
    converted = "priority owner reporter milestone created updated original"
    _insert(Item, f"project number {' '.join(AS_THEY_ARE)} {converted}", items)
    pks = dict(Item.objects.filter(project=project, number__in=numbers).values_list("number", "pk"))
    item_index.touch(pks.values())
    links, comments, rows = [], [], []
    for (entry, _), record, (created, _) in zip(batch, records, dates, strict=True):
        pk = pks[entry.number]
        links += [(pk, labels[name]) for name in record["labels"]]
        comments += [
            (pk, users[author], moment(when) or created, body)
            for author, when, body in record["comments"]
        ]
        rows.append(
            (
                *(project.pk, entry.number, entry.checksum),
                *(digest(record[field]) for field in DIGESTED),
                *(moment(record.get("created")), moment(record.get("updated"))),
                _json(first_values(record)),
            )
        )
    _insert(Item.labels.through, "item label", links)
    _insert(Comment, "item author created body", comments)
    _insert(ImportedRow, "project number checksum title description created updated values", rows)


def _insert(model: type[Model], fields: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Several times faster than `bulk_create`, which builds a model and SQL for every row.

    It sends no signals, so the caller tells the index.
    """
    quote = connection.ops.quote_name
    columns = {field.name: quote(field.column or "") for field in model._meta.fields}
    names = [columns[name] for name in fields.split()]
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(names)})"
        f" VALUES ({', '.join(['%s'] * len(names))})"
    )
    with connection.cursor() as cursor:
        cursor.executemany(statement, rows)


def _json(value: object) -> str:
    return orjson.dumps(value, default=list).decode()


def _dates(record: Record, now: datetime) -> tuple[datetime, datetime]:
    """Created and updated; where the source lacks one, its earliest or latest moment."""
    known = [record.get(field) for field in ("created", "updated", "closed")]
    moments = [*filter(None, known + [when for _, when, _ in record["comments"]])] or [now]
    return record.get("created") or min(moments), record.get("updated") or max(moments)


def _labels(names: set[str]) -> dict[str, int]:
    found = Label.objects.filter(name__in=names).order_by().values_list("name", "pk")
    if missing := sorted(names - dict(found).keys()):
        Label.objects.bulk_create((Label(name=name) for name in missing), ignore_conflicts=True)
        found = found.all()
    return dict(found)


def _milestones(project: Project, names: set[str]) -> dict[str, int]:
    found = Milestone.objects.filter(project=project, name__in=names).values_list("name", "pk")
    if missing := sorted(names - dict(found).keys()):
        made = (Milestone(project=project, name=name) for name in missing)
        Milestone.objects.bulk_create(made, ignore_conflicts=True)
        found = found.all()
    return dict(found)

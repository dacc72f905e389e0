"""Stores a batch of new items in a handful of statements."""

from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

from tracker.importers.people import People
from tracker.importers.records import Record
from tracker.importers.snapshots import DEFAULTS, marks, remember
from tracker.importers.staging import Entry
from tracker.models import Comment, ImportedRow, Item, Label, Milestone, Project

Batch = list[tuple[Entry, Record]]
ItemLabel = Item.labels.through


def usernames(batch: Batch) -> Iterable[str | None]:
    for _, record in batch:
        yield from (record.get("reporter"), record.get("owner"))
        yield from (author for author, _, _ in record.get("comments", ()))


def create(project: Project, batch: Batch, people: People) -> None:
    """Every entry has its number by now."""
    records = [DEFAULTS | {"reporter": None, "comments": []} | record for _, record in batch]
    users = people.ids(usernames(batch))
    milestones = _milestones(project, {record["milestone"] for record in records} - {None})
    labels = _labels({name for record in records for name in record["labels"]})
    now = timezone.now().replace(microsecond=0)
    items = Item.objects.bulk_create(
        Item(
            project=project,
            number=entry.number or 0,
            priority=record["priority"] or "",
            owner_id=users[record["owner"]],
            reporter_id=users[record["reporter"]],
            milestone_id=milestones.get(record["milestone"]),
            **_dates(record, now),
            **{
                field: record[field]
                for field in ("type", "status", "estimate", "title", "original", "description")
            },
        )
        for (entry, _), record in zip(batch, records, strict=True)
    )
    pairs = list(zip(items, records, strict=True))
    ItemLabel.objects.bulk_create(
        ItemLabel(item_id=item.pk, label_id=labels[name])
        for item, record in pairs
        for name in record["labels"]
    )
    Comment.objects.bulk_create(
        Comment(item_id=item.pk, author_id=users[author], created=when or item.created, body=body)
        for item, record in pairs
        for author, when, body in record["comments"]
    )
    ImportedRow.objects.bulk_create(
        _imported_row(item, record, entry.checksum)
        for (entry, _), (item, record) in zip(batch, pairs, strict=True)
    )


def _dates(record: Record, now: datetime) -> dict[str, datetime]:
    """Where the source lacks one, the earliest or latest moment that it does give."""
    known = [record.get(field) for field in ("created", "updated", "closed")]
    moments = [*filter(None, known + [when for _, when, _ in record["comments"]])] or [now]
    return {
        "created": record.get("created") or min(moments),
        "updated": record.get("updated") or max(moments),
    }


def _imported_row(item: Item, record: Record, checksum: int) -> ImportedRow:
    values = {"comments": marks(record["comments"]), "reporter": record["reporter"]}
    row = ImportedRow(project_id=item.project_id, number=item.number, values=values)
    remember(row, record, checksum)
    return row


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

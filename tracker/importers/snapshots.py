"""How an ImportedRow remembers a record."""

from typing import Any, NamedTuple

from tracker.importers.records import Record
from tracker.importers.staging import digest
from tracker.models import ImportedRow, Status, Type

DEFAULTS: Record = {
    "title": "",
    "description": "",
    "type": Type.BUG.value,
    "status": Status.NEW.value,
    "priority": None,
    "owner": None,
    "milestone": None,
    "estimate": None,
    "labels": [],
}
DIGESTED = ("title", "description")


class Mark(NamedTuple):
    """A comment, without its text."""

    author: str | None
    second: int | None
    body: int


def marks(comments: Any) -> list[Mark]:
    return [
        Mark(author, int(created.timestamp()) if created else None, digest(body))
        for author, created, body in comments
    ]


def first_values(record: Record) -> Record:
    """`ImportedRow.values` for a new item, whose record has every field."""
    values = {field: record[field] for field in (*DEFAULTS, "reporter") if field not in DIGESTED}
    return values | {"comments": marks(record["comments"])}


def remember(row: ImportedRow, record: Record, checksum: int) -> None:
    row.checksum = checksum
    for field in record.keys() & DEFAULTS.keys():
        if field in DIGESTED:
            setattr(row, field, digest(record[field]))
        else:
            row.values[field] = record[field]
    row.created = record.get("created", row.created)
    row.updated = record.get("updated", row.updated)


def was(row: ImportedRow, field: str, value: Any) -> bool:
    """Whether `value` is what the last import gave this field."""
    if field in DIGESTED:
        return getattr(row, field) == digest(value)
    return row.values[field] == value

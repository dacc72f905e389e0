"""How an ImportedRow remembers what the source last said about an item."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tracker.exports.item_format import EXPORTED
from tracker.fields import LINKS
from tracker.fields.base import Field
from tracker.importers.load.checking import Comment, Record
from tracker.importers.load.staging import digest
from tracker.models import ImportedRow

REMEMBERED = [
    field for field in EXPORTED if field.name not in ("created", "updated", "original", *LINKS)
]
OWN_COLUMNS = ("title", "description")  # the others are in `values`
COMPOSITE = ("labels", "description")  # a table may make these of several columns


class Mark(NamedTuple):
    """A comment, with a digest for its text."""

    author: str | None
    second: int | None
    body: int


def marks(comments: Iterable[Comment]) -> list[Mark]:
    return [Mark(c[0], int(c[1].timestamp()) if c[1] else None, digest(c[2])) for c in comments]


def snapshot(field: Field, value: Any) -> Any:
    if field.kind == "text":
        return digest(value)
    return None if value is None else field.as_json(value)


def recalled(row: ImportedRow) -> Record:
    """Snapshots by field. A row stored before a field existed has none of it."""
    return {name: getattr(row, name) for name in OWN_COLUMNS} | (row.values or {})


def first(record: Record) -> Record:
    """The columns of a new item's row."""
    values = {f.name: snapshot(f, record.get(f.name, f.default)) for f in REMEMBERED}
    values |= {"comments": marks(record["comments"]), "columns": _filled_columns(record)}
    columns = {name: record.get(name) for name in ("number", "created", "updated")}
    return columns | {name: values.pop(name) for name in OWN_COLUMNS} | {"values": values}


def remember(row: ImportedRow, record: Record, checksum: int) -> None:
    row.checksum = checksum
    row.created, row.updated = (
        record.get("created", row.created),
        record.get("updated", row.updated),
    )
    row.values |= {f.name: snapshot(f, record[f.name]) for f in REMEMBERED if f.name in record}
    row.values["columns"] = row.values.get("columns", {}) | _filled_columns(record)
    for name in row.values.keys() & OWN_COLUMNS:
        setattr(row, name, row.values.pop(name))


def _filled_columns(record: Record) -> dict[str, list[str]]:
    read = {name: record["read"].get(name) for name in COMPOSITE}
    return {name: [*filter(each.get, each)] for name, each in read.items() if each}

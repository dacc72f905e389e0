"""Items in the item format, less description and comments, for lists of results.

Some clients search on every keystroke, so this is plain SQL: models took several times longer
than the search. A test holds it to `item_format.as_record`.
"""

from collections.abc import Collection, Sequence
from datetime import UTC
from typing import Any

import orjson

from tracker.exports.item_format import timestamp
from tracker.views.search.rows import LABELS, select

ITEMS = """
    SELECT item.id, project.key, item.number, item.original, item.type, item.status,
        NULLIF(item.priority, ''), owner.username, reporter.username, milestone.name,
        item.estimate, item.created, item.updated, item.title
    FROM tracker_item item
    JOIN tracker_project project ON project.id = item.project_id
    LEFT JOIN tracker_user owner ON owner.id = item.owner_id
    LEFT JOIN tracker_user reporter ON reporter.id = item.reporter_id
    LEFT JOIN tracker_milestone milestone ON milestone.id = item.milestone_id
    WHERE item.id IN ({pks})
"""
FIELDS = (
    "type", "status", "priority", "owner", "reporter", "milestone",
    "estimate", "created", "updated", "title",
)  # fmt: skip


def summaries(pks: Sequence[int], within: Collection[str] | None) -> list[dict[str, Any]]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    records: dict[int, dict[str, Any]] = {}
    for pk, project, number, original, *values in select(ITEMS, pks):
        if within is not None and project not in within:
            continue
        record = {"key": f"{project}-{number}", **dict(zip(FIELDS, values, strict=True))}
        for name in ("created", "updated"):
            record[name] = timestamp(record[name].replace(tzinfo=UTC))
        record["labels"] = []
        if imported := orjson.loads(original):
            record["original"] = imported
        records[pk] = record
    # Sorted here because each database has its own idea of alphabetical order.
    for pk, name in sorted(select(LABELS, records)):
        records[pk]["labels"].append(name)
    return [records[pk] for pk in pks if pk in records]

"""Loads what the list shows of each item.

This runs on every keystroke, so it is plain SQL: building these queries with the ORM takes
several times longer than running them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db import connection

ITEMS = """
    SELECT item.id, project.key, item.number, item.created, item.updated,
        item.title, item.type, item.status, item.priority, owner.username, item.estimate,
        (SELECT COUNT(*) FROM tracker_comment WHERE item_id = item.id)
    FROM tracker_item item
    JOIN tracker_project project ON project.id = item.project_id
    LEFT JOIN tracker_user owner ON owner.id = item.owner_id
    WHERE item.id IN ({pks})
"""
LABELS = """
    SELECT link.item_id, label.name
    FROM tracker_item_labels link JOIN tracker_label label ON label.id = link.label_id
    WHERE link.item_id IN ({pks})
    ORDER BY label.name
"""


@dataclass(slots=True)
class Row:
    pk: int
    key: str
    created: datetime
    updated: datetime
    title: str
    type: str
    status: str
    priority: str
    owner: str | None
    estimate: float | None
    comments: int
    labels: tuple[str, ...] = ()


def load(pks: Sequence[int], within: Collection[str] | None) -> list[Row]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    rows = {}
    for pk, project, number, created, updated, *shown in select(ITEMS, pks):
        if within is None or project in within:
            created, updated = created.replace(tzinfo=UTC), updated.replace(tzinfo=UTC)
            rows[pk] = Row(pk, f"{project}-{number}", created, updated, *shown)
    for pk, name in select(LABELS, rows):
        rows[pk].labels += (name,)
    return [rows[pk] for pk in pks if pk in rows]


def select(sql: str, pks: Collection[int], **numbers: int) -> list[tuple[Any, ...]]:
    """Only integers are written into the statement."""
    if not pks:
        return []
    with connection.cursor() as cursor:
        marks = ",".join(["%s"] * len(pks))
        cursor.execute(sql.format(pks=marks, **numbers), [int(pk) for pk in pks])
        return cursor.fetchall()

"""Loads what the list shows of each item."""

from collections.abc import Sequence
from types import SimpleNamespace as Row

from tracker import fields, sql
from tracker.permissions import Actor

SHOWN = [field for field in fields.FIELDS.values() if field.in_rows]


def load(pks: Sequence[int], viewer: Actor) -> list[Row]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    found = fields.read(pks, SHOWN, viewer)
    comments = dict(sql.comment_counts(list(found)))
    return [
        Row(
            **values
            | {"pk": pk, "labels": tuple(values["labels"]), "comments": comments.get(pk, 0)}
        )
        for pk, values in found.items()
    ]

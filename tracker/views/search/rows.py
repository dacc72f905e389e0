"""Loads what the list shows of each item."""

from collections.abc import Sequence
from types import SimpleNamespace

from tracker import fields, sql
from tracker.permissions import Actor

SHOWN = [field for field in fields.FIELDS.values() if field.in_rows]


class ListRow(SimpleNamespace):
    """An item's values of those fields, with its `pk` and its number of `comments`."""


def load(pks: Sequence[int], viewer: Actor) -> list[ListRow]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    found = fields.read(pks, SHOWN, viewer)
    comments = dict(sql.comment_counts(list(found)))
    return [
        ListRow(
            **values
            | {"pk": pk, "labels": tuple(values["labels"]), "comments": comments.get(pk, 0)}
        )
        for pk, values in found.items()
    ]

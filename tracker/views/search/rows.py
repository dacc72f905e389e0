"""Loads what the list shows of each item."""

from collections.abc import Sequence
from types import SimpleNamespace

from tracker import fields, sql
from tracker.permissions import Actor

SHOWN = [field for field in fields.FIELDS.values() if field.in_rows]


class ListRow(SimpleNamespace):
    """An item's values of those fields, with its `pk` and its number of `comments`.

    `duplicate_of` is a key, and None unless the viewer sees that item too.
    """


def load(pks: Sequence[int], viewer: Actor) -> list[ListRow]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    found = fields.read(pks, SHOWN, viewer)
    comments = dict(sql.comment_counts(list(found)))
    originals = fields.read(filter(None, (v["duplicate_of"] for v in found.values())), [], viewer)
    for pk, values in found.items():
        values["labels"], values["comments"] = tuple(values["labels"]), comments.get(pk, 0)
        values["duplicate_of"] = originals.get(values["duplicate_of"], {}).get("key")
    return [ListRow(pk=pk, **values) for pk, values in found.items()]

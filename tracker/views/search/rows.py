"""Loads what the list shows of each item, in one query."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import JSONArray, Left

from tracker import fields, permissions, sql
from tracker.models import Comment, Item, Status
from tracker.permissions import Actor

SHOWN = [field for field in fields.FIELDS.values() if field.in_rows]


class ListRow(SimpleNamespace):
    """An item's values of those fields, with its `pk`, its labels' `looks` and its `comments`.

    `duplicate_of` is a key, and None unless the viewer sees that item too. So too for
    `is_blocked`, `duplicates`, and `sub_items`: how many are closed, and how many there are.
    `description` is only its start.
    """


def load(
    pks: Sequence[int], viewer: Actor, moment: str = "updated", text_length: int = 0
) -> list[ListRow]:
    """In the order given. The index has filtered them, but SQL decides who sees what."""
    moments = {"updated", moment}  # They are slow to read.
    shown = [f for f in SHOWN if f.column and (f.kind != "moment" or f.filter in moments)]
    paths, found = tuple(each.path for each in shown), {}
    for pk, project, number, *rest in _rows(permissions.reader(viewer), [*pks], text_length, paths):
        text, comments, labels, original, is_blocked, closed, sub_items, twins, *stored = rest
        row = found[pk] = ListRow(
            **{
                each.name: each.from_column(value)
                for each, value in zip(shown, stored, strict=True)
            }
        )
        row.pk, row.key, row.description = pk, f"{project}-{number}", text
        row.labels = tuple(name for name, *_ in sorted(labels or ()))
        row.looks = tuple(tuple(look) for _, *look in sorted(labels or ()))
        row.comments, row.sub_items = comments, (closed, sub_items) if sub_items else None
        row.duplicates = twins
        row.duplicate_of = original and "-".join(map(str, original))
        row.is_blocked = is_blocked and row.status != Status.CLOSED
        row.has_flags = row.due or sub_items or twins or row.occurrences or row.estimate is not None
    return [found[pk] for pk in pks if pk in found]


@sql.prepared
def _rows(reader: permissions.Reader, pks: list[int], length: int, paths: tuple[str, ...]) -> Any:
    item, visible = OuterRef("pk"), Item.objects.filter(permissions.sees_item(reader)).order_by()
    look = JSONArray(*(f"label__{column}" for column in sql.LABEL_LOOK))
    sub_items = visible.filter(parent=item)
    return visible.filter(pk__in=pks).values_list(
        "pk",
        "project__key",
        "number",
        Left("description", length),
        _count(Comment.objects.filter(item=item)),
        Subquery(Item.labels.through.objects.filter(item=item).values_list(sql.JSONList(look))),
        Subquery(
            visible.filter(pk=OuterRef("duplicate_of")).values_list(
                JSONArray("project__key", "number")
            )
        ),
        Exists(visible.filter(blocks=item).exclude(status=Status.CLOSED)),
        _count(sub_items.filter(status=Status.CLOSED)),
        _count(sub_items),
        _count(visible.filter(duplicate_of=item)),
        *paths,
    )


def _count(rows: QuerySet[Any]) -> Subquery:
    """`Count` would add a GROUP BY."""
    count = Func(F("pk"), function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values_list(count))

"""Keeps the record of whom and what each text names."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from tracker import limits, sql
from tracker.markdown.mentions import as_columns, references
from tracker.models import Change, Comment, Item, Mention

COLUMNS = ("item_id", "comment_id", "person", "key", "written")


def record(
    *,
    descriptions: Collection[int] = (),
    comments: QuerySet[Comment] | None = None,
    change: Change | None = None,
    are_new: bool = False,
) -> None:
    """Reads these texts as they are now stored. `descriptions` has their items' ids."""
    comments = Comment.objects.none() if comments is None else comments
    meant: dict[int, dict[str, str]] = defaultdict(dict)
    if not are_new:
        of_these = Q(item__in=descriptions) | Q(item__in=comments.values("item"))
        earlier = Mention.objects.filter(of_these).exclude(written="")
        for pk, written, key in earlier.values_list("item", "written", "key"):
            meant[pk][written] = key
    found = {
        (pk, comment, *as_columns(each, project, meant[pk]))
        for pk, comment, project, text, markup in _texts(descriptions, comments)
        for each in references(text, markup)
    }
    if not are_new:
        own = Mention.objects.filter(
            Q(item__in=descriptions, comment=None) | Q(comment__in=comments)
        )
        stored = {tuple(row): pk for pk, *row in own.values_list("pk", *COLUMNS)}
        own.filter(pk__in=[stored[row] for row in stored.keys() - found]).delete()
        found -= stored.keys()
    brought_by = {"change_id": change and change.pk}
    sql.insert(Mention, [dict(zip(COLUMNS, row, strict=True)) | brought_by for row in found])


def _texts(
    descriptions: Collection[int], comments: QuerySet[Comment]
) -> Iterator[tuple[int, int | None, str, str, str]]:
    items = Item.objects.filter(pk__in=descriptions)
    start = Left("description", limits.SHOWN_LENGTH)
    for pk, project, text, markup in items.values_list("pk", "project__key", start, "markup"):
        yield pk, None, project, text, markup
    start = Left("body", limits.SHOWN_LENGTH)
    yield from comments.order_by().values_list("item", "pk", "item__project__key", start, "markup")

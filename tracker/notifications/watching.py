"""Who watches an item."""

from collections.abc import Collection

from tracker import sql
from tracker.models import Comment, Item, User, Watch
from tracker.models.people import Viewer


def watchers_of(pks: Collection[int]) -> dict[int, set[int]]:
    """User ids by item id: those who take part in it or chose to watch, less those who left."""
    pks = list(pks)
    watchers = {pk: set(filter(None, people)) for pk, *people in _named(pks)}
    for pk, user_id in _commenters(pks):
        watchers[pk].add(user_id)
    for pk, user_id, watching in _choices(pks):
        (watchers[pk].add if watching else watchers[pk].discard)(user_id)
    return watchers


@sql.prepared
def _named(pks: list[int]) -> sql.Rows:
    return Item.objects.filter(pk__in=pks).values_list("pk", "owner", "reporter")


@sql.prepared
def _commenters(pks: list[int]) -> sql.Rows:
    comments = Comment.objects.filter(sql.of_items(pks), author__isnull=False)
    return comments.order_by().values_list("item", "author").distinct()


@sql.prepared
def _choices(pks: list[int]) -> sql.Rows:
    return Watch.objects.filter(sql.of_items(pks)).values_list("item", "user", "watching")


def is_watching(viewer: Viewer, item: Item) -> bool:
    return viewer.is_authenticated and viewer.pk in watchers_of([item.pk]).get(item.pk, ())


def set_watching(user: User, item: Item, watching: bool) -> None:
    choice = {"watching": watching, "brought_by": None}
    Watch.objects.update_or_create(user=user, item=item, defaults=choice)

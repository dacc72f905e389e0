"""Who watches an item."""

from collections.abc import Collection

from tracker.models import Comment, Item, User, Watch
from tracker.models.people import Viewer


def watchers_of(pks: Collection[int]) -> dict[int, set[int]]:
    """User ids by item id: those who take part in it or chose to watch, less those who left."""
    items = Item.objects.filter(pk__in=pks).values_list("pk", "owner", "reporter")
    watchers = {pk: set(filter(None, people)) for pk, *people in items}
    comments = Comment.objects.filter(item__in=pks, author__isnull=False)
    for pk, user_id in comments.order_by().values_list("item", "author").distinct():
        watchers[pk].add(user_id)
    choices = Watch.objects.filter(item__in=pks)
    for pk, user_id, watching in choices.values_list("item", "user", "watching"):
        (watchers[pk].add if watching else watchers[pk].discard)(user_id)
    return watchers


def is_watching(viewer: Viewer, item: Item) -> bool:
    return viewer.is_authenticated and viewer.pk in watchers_of([item.pk]).get(item.pk, ())


def set_watching(user: User, item: Item, watching: bool) -> None:
    Watch.objects.update_or_create(user=user, item=item, defaults={"watching": watching})

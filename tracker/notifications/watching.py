from collections.abc import Sequence

from tracker.models import Comment, Item, User, Watch
from tracker.models.people import Viewer

# Under every database's limit on the parameters of one query.
ITEMS_PER_QUERY = 10_000


def watchers_of(items: Sequence[Item]) -> dict[int, set[int]]:
    """User ids by item id: those who take part in it or chose to watch, less those who left."""
    watchers = {item.pk: {pk for pk in (item.owner_id, item.reporter_id) if pk} for item in items}
    ids = list(watchers)
    for start in range(0, len(ids), ITEMS_PER_QUERY):
        batch = ids[start : start + ITEMS_PER_QUERY]
        comments = Comment.objects.filter(item__in=batch, author__isnull=False)
        for item_id, user_id in comments.order_by().values_list("item", "author").distinct():
            watchers[item_id].add(user_id)
        choices = Watch.objects.filter(item__in=batch)
        for item_id, user_id, watching in choices.values_list("item", "user", "watching"):
            if watching:
                watchers[item_id].add(user_id)
            else:
                watchers[item_id].discard(user_id)
    return watchers


def is_watching(viewer: Viewer, item: Item) -> bool:
    return viewer.is_authenticated and viewer.pk in watchers_of([item])[item.pk]


def set_watching(user: User, item: Item, watching: bool) -> None:
    Watch.objects.update_or_create(user=user, item=item, defaults={"watching": watching})

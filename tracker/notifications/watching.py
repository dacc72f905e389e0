"""Who watches an item."""

from collections.abc import Collection

from tracker import sql
from tracker.models import Comment, Item, User, Watch
from tracker.models.people import Viewer
from tracker.permissions import who_sees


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


def bring_watchers(duplicate: int, original: int | None) -> None:
    """Those who see both items now watch the original, and no longer any earlier one."""
    earlier = Watch.objects.filter(brought_by=duplicate)
    left = {*earlier.values_list("item", flat=True)}
    earlier.delete()
    # Someone who came with this duplicate may have another there.
    for pk, other in Item.objects.filter(duplicate_of__in=left).values_list("pk", "duplicate_of"):
        _bring(pk, other)
    passed = {duplicate}
    while original and original not in passed:  # It may be a duplicate itself, which nobody fixes.
        _bring(duplicate, original)
        passed.add(original)
        original = Item.objects.values_list("duplicate_of", flat=True).get(pk=original)


def _bring(duplicate: int, original: int) -> None:
    watchers = watchers_of([duplicate, original])
    if new := watchers[duplicate] - watchers[original]:
        people = User.objects.filter(who_sees(duplicate), who_sees(original), pk__in=new)
        watches = (Watch(user=each, item_id=original, brought_by_id=duplicate) for each in people)
        Watch.objects.bulk_create(watches, ignore_conflicts=True)  # Some have chosen not to watch.

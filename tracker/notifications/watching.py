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


def bring_watchers(pk: int) -> None:
    """After an item is marked as a duplicate, or no longer: its watchers watch its originals."""
    duplicates = _with_duplicates({pk})
    earlier = Watch.objects.filter(brought_by__in=duplicates)
    left = {*earlier.values_list("item", flat=True)}
    earlier.delete()
    # Someone who came with these may have another duplicate there.
    for duplicate in Item.objects.as_links().filter(pk__in=duplicates | _with_duplicates(left)):
        for original in duplicate.originals():
            _bring(duplicate.pk, original)


def _with_duplicates(pks: set[int]) -> set[int]:
    more = {*Item.objects.filter(duplicate_of__in=pks).values_list("pk", flat=True)} - pks
    return _with_duplicates(pks | more) if more else pks


def _bring(duplicate: int, original: int) -> None:
    """Only those who see both. Whoever was brought to the duplicate comes by their own."""
    watchers = watchers_of([duplicate, original])
    if new := watchers[duplicate] - watchers[original]:
        brought = Watch.objects.filter(item=duplicate, brought_by__isnull=False).values("user")
        people = User.objects.filter(who_sees(duplicate), who_sees(original), pk__in=new)
        Watch.objects.bulk_create(
            (
                Watch(user=each, item_id=original, brought_by_id=duplicate)
                for each in people.exclude(pk__in=brought)
            ),
            ignore_conflicts=True,  # Some have chosen not to watch it.
        )

"""Whoever watches a duplicate also watches its original, and that one's, where they see it."""

from collections import defaultdict
from collections.abc import Collection

from tracker.fields.links import keys_of
from tracker.models import Item, User, Watch
from tracker.notifications.watching import watchers_of


def bring_watchers(pks: Collection[int]) -> None:
    """Call it when these items have been marked as duplicates, or no longer are."""
    duplicates = _with_duplicates({*pks})
    earlier = Watch.objects.filter(brought_by__in=duplicates)
    left = {*earlier.values_list("item", flat=True)}
    earlier.delete()
    # Someone who came with these may have another duplicate there.
    originals = Item.objects.filter(pk__in=duplicates | _with_duplicates(left)).originals()
    watchers = watchers_of({*originals, *(pk for chain in originals.values() for pk in chain)})
    brought = Watch.objects.filter(item__in=originals, brought_by__isnull=False)
    second_hand = {*brought.values_list("item", "user")}
    ways: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for pk, chain in originals.items():
        for user in (each for each in watchers[pk] if (pk, each) not in second_hand):
            ways[user] += ((pk, original) for original in chain if user not in watchers[original])
    for person in User.objects.able_to_sign_in().filter(pk__in=ways):
        seen = keys_of(person, (pk for way in ways[person.pk] for pk in way))
        watches = (
            Watch(user=person, item_id=original, brought_by_id=pk)
            for pk, original in ways[person.pk]
            if pk in seen and original in seen
        )
        Watch.objects.bulk_create(watches, ignore_conflicts=True)  # Some chose not to watch it.


def _with_duplicates(pks: set[int]) -> set[int]:
    more = {*Item.objects.filter(duplicate_of__in=pks).values_list("pk", flat=True)} - pks
    return _with_duplicates(pks | more) if more else pks

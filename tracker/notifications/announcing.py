"""Works out who is told of an action, in a number of queries that its size hardly changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.conf import settings
from django.db.models import QuerySet
from more_itertools import chunked

from tracker import permissions, sql
from tracker.fields import LINKS, history
from tracker.fields.base import Difference
from tracker.models import (
    Change,
    Comment,
    Happening,
    Item,
    Notification,
    Reason,
    SavedSearch,
    Status,
    Subject,
    User,
)
from tracker.notifications import outbox
from tracker.notifications.duplicates import bring_watchers
from tracker.notifications.watching import watchers_of

BATCH = 10_000  # Under every database's limit on the parameters of one query.


@dataclass(frozen=True)
class Event:
    """All that one action did to one item."""

    item_id: int
    is_new: bool = False
    changes: Sequence[Change | Difference] = ()
    moment: datetime | None = None
    comment: Comment | None = None
    mentions: Collection[str] = ()
    """The @names that it added."""

    @cached_property
    def change_ids(self) -> list[int]:
        """A bulk edit needs them for few of its items."""
        if not self.moment:
            return []
        stored = Change.objects.filter(item=self.item_id, created=self.moment)
        return list(stored.values_list("pk", flat=True))


def announce(
    actor: User | None, events: Iterable[Event], code: Mapping[int, int] | None = None
) -> None:
    """Give each person concerned one notification. Call it inside the action's transaction.

    Webhooks hear of it too. `code` has, by item, the commit or pull request that closed it.
    """
    code = code or {}
    by_item = {event.item_id: event for event in events}
    if by_item and Happening.is_wanted():
        Happening.objects.create(items=[*by_item], actor=actor, detail=_detail(by_item.values()))
    marked = (pk for pk in by_item if any(c.field == "duplicate_of" for c in by_item[pk].changes))
    for pks in chunked(marked, BATCH):
        bring_watchers(pks)
    others = User.objects.able_to_sign_in().exclude(pk=actor.pk if actor else 0)
    if not by_item or not (people := dict(others.values_list("username", "pk"))):
        return
    listeners = {*people.values()}
    reasons: dict[int, dict[int, Reason]] = defaultdict(dict)
    for pks in chunked(by_item, BATCH):
        watchers = watchers_of(pks)
        concerns = [
            (user_id, pk, reason)
            for pk, owner_id in Item.objects.filter(pk__in=pks).values_list("pk", "owner")
            for user_id, reason in _concerns(by_item[pk], owner_id, watchers[pk], people)
            if user_id in listeners
        ]
        seen = permissions.who_sees_what([(user_id, pk) for user_id, pk, _ in concerns])
        for user_id, pk, reason in concerns:
            if (user_id, pk) in seen and _is_news_to(user_id, by_item[pk]):
                reasons[user_id][pk] = max(reason, reasons[user_id].get(pk, reason))
    if reasons:
        _store(actor, reasons, by_item, code)
    if unblocked := _unblocked(by_item.values(), others):
        blocks = Item.blocks.through.objects.filter(from_item__in=code)
        _store(actor, unblocked, {}, {each.to_item_id: code[each.from_item_id] for each in blocks})


def announce_matches(search: SavedSearch, pks: Iterable[int]) -> None:
    """Tell its owner that these items have started to match."""
    _store(None, {search.owner_id: dict.fromkeys(pks, Reason.MATCHED)}, {}, {}, search)


def _detail(events: Collection[Event]) -> dict[str, object]:
    if len(events) != 1:
        return {}
    [event] = events
    return {
        "is_new": event.is_new,
        "changes": event.change_ids,
        "comment": event.comment and event.comment.pk,
    }


def _is_news_to(user_id: int, event: Event) -> bool:
    """Not if all that changed is links to items that are hidden from them."""
    if not event.changes or any(change.field not in LINKS for change in event.changes):
        return True
    stored = Change.objects.filter(pk__in=event.change_ids)
    return bool(history.shown_to(User.objects.get(pk=user_id), stored))


def _unblocked(events: Iterable[Event], people: QuerySet[User]) -> dict[int, dict[int, Reason]]:
    """By owner, the open items of which they have just seen the last blocker close."""
    closed = [
        event.item_id
        for event in events
        if any(each.field == "status" and each.new == Status.CLOSED for each in event.changes)
    ]
    found: dict[int, dict[int, Reason]] = defaultdict(dict)
    for pks in chunked(closed, BATCH):
        links = Item.blocks.through.objects.filter(from_item__in=pks)
        links = links.exclude(to_item__status=Status.CLOSED)
        for owner in people.filter(pk__in=links.values("to_item__owner")):
            reader = permissions.reader(owner)
            seen = (permissions.sees_item(reader, end) for end in ("from_item__", "to_item__"))
            freed = {*links.filter(*seen, to_item__owner=owner).values_list("to_item", flat=True)}
            for pk in freed - {pk for [pk] in sql.open_blockers(reader, list(freed))}:
                found[owner.pk][pk] = Reason.UNBLOCKED
    return found


def _concerns(
    event: Event, owner_id: int | None, watchers: set[int], people: dict[str, int]
) -> Iterator[tuple[int, Reason]]:
    reassigned = [change for change in event.changes if change.field == "owner"]
    if owner_id and (event.is_new or reassigned):
        yield owner_id, Reason.ASSIGNED
    yield from ((people[each.old], Reason.UNASSIGNED) for each in reassigned if each.old in people)
    if names := {name.lower() for name in event.mentions}:
        yield from ((pk, Reason.MENTIONED) for name, pk in people.items() if name.lower() in names)
    if not event.is_new:
        yield from ((pk, Reason.COMMENTED if event.comment else Reason.CHANGED) for pk in watchers)


def _store(
    actor: User | None,
    reasons: dict[int, dict[int, Reason]],
    events: dict[int, Event],
    code: Mapping[int, int],
    search: SavedSearch | None = None,
) -> None:
    # A notification about one item shows what was said or changed.
    detailed = {
        user_id: events[min(pks)] for user_id, pks in reasons.items() if events and len(pks) == 1
    }
    notifications = Notification.objects.bulk_create(
        Notification(
            user_id=user_id,
            actor=actor,
            search=search,
            item_id=min(by_item) if len(by_item) == 1 else None,
            reason=_shared(by_item.values()),
            comment=detailed[user_id].comment if user_id in detailed else None,
        )
        for user_id, by_item in reasons.items()
    )
    subjects = [
        {"notification_id": each.pk, "item_id": pk, "code_id": code.get(pk)}
        for each in notifications
        for pk in reasons[each.user_id]
    ]
    sql.insert(Subject, subjects)
    link = Notification.changes.through
    link.objects.bulk_create(
        link(notification=each, change_id=pk)
        for each in notifications
        if each.user_id in detailed
        for pk in detailed[each.user_id].change_ids
    )
    if settings.EMAIL_ENABLED:
        outbox.send_notifications(notifications)


def _shared(reasons: Iterable[Reason]) -> Reason:
    """The reason that is true of every item, so that "assigned you 40 items" means all 40."""
    first, *others = set(reasons)
    return Reason.CHANGED if others else first

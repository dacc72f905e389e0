"""Works out who is told of an action, in a number of queries that its size hardly changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from tracker.markdown.references import mentions
from tracker.models import Item, Mail, Membership, Notification, Project, Reason, Subject, User
from tracker.notifications.watching import watchers_of


@dataclass(frozen=True)
class Event:
    item: Item
    kind: Literal["created", "assigned", "commented", "changed"]
    text: str = ""  # New text, in which @names are mentions.


def announce(actor: User | None, events: Iterable[Event]) -> None:
    """Give each person concerned one notification. Call it inside the action's transaction."""
    concerns = [
        concern for concern in _concerns(list(events)) if not actor or concern[0] != actor.pk
    ]
    if not concerns:
        return
    people = User.objects.able_to_sign_in().in_bulk({user_id for user_id, _, _ in concerns})
    if not people:
        return
    readable = _readable(people.values(), {item.project_id for _, item, _ in concerns})

    reasons: dict[int, dict[int, Reason]] = defaultdict(dict)
    for user_id, item, reason in concerns:
        if (user_id, item.project_id) in readable:
            reasons[user_id][item.pk] = max(reason, reasons[user_id].get(item.pk, reason))

    # The action gave this time to its comment or changes too, which is how the inbox finds them.
    moment = concerns[0][1].updated
    notifications = Notification.objects.bulk_create(
        Notification(
            user=people[user_id], actor=actor, created=moment, reason=_shared(by_item.values())
        )
        for user_id, by_item in reasons.items()
    )
    Subject.objects.bulk_create(
        Subject(notification=notification, item_id=item_id)
        for notification in notifications
        for item_id in reasons[notification.user_id]
    )
    if settings.EMAIL_ENABLED:
        Mail.objects.bulk_create(Mail(notification=each) for each in notifications)


def _concerns(events: Sequence[Event]) -> Iterator[tuple[int, Item, Reason]]:
    watchers = watchers_of([event.item for event in events if event.kind != "created"])
    for event in events:
        item = event.item
        if event.kind in ("created", "assigned") and item.owner_id:
            yield item.owner_id, item, Reason.ASSIGNED
        for user_id in _mentioned(event.text):
            yield user_id, item, Reason.MENTIONED
        reason = Reason.COMMENTED if event.kind == "commented" else Reason.CHANGED
        for user_id in watchers.get(item.pk, ()):
            yield user_id, item, reason


def _mentioned(text: str) -> list[int]:
    names = {name.lower() for name in mentions(text)}
    if not names:
        return []
    # Compared here, because SQLite knows the case of ASCII letters only.
    people = User.objects.able_to_sign_in().values_list("pk", "username")
    return [pk for pk, username in people if username.lower() in names]


def _readable(people: Iterable[User], project_ids: set[int]) -> set[tuple[int, int]]:
    """Pairs of a user id and the id of a project that the user may read."""
    memberships = Membership.objects.filter(project__in=project_ids)
    public = Project.objects.filter(pk__in=project_ids, is_public=True).values_list("pk", flat=True)
    return set(memberships.values_list("user", "project")) | {
        (person.pk, project_id)
        for person in people
        for project_id in (project_ids if person.is_superuser else public)
    }


def _shared(reasons: Iterable[Reason]) -> Reason:
    """The reason that is true of every item, so that "assigned you 40 items" means all 40."""
    first, *others = set(reasons)
    return Reason.CHANGED if others else first

"""Reads notifications back, against what their reader may see now."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import Left, RowNumber
from django.utils.text import Truncator

from tracker import permissions
from tracker.models import Change, Comment, Item, Notification, Subject, User
from tracker.models.people import Viewer

EXCERPT_LENGTH = 2_000


@dataclass
class Entry:
    notification: Notification
    items: list[Item] = field(default_factory=list)
    total: int = 0
    # What was said or changed, where the notification is about one item.
    comment_id: int | None = None
    excerpt: str = ""
    changes: list[Change] = field(default_factory=list)

    def link_to(self, item: Item) -> str:
        return item.get_absolute_url() + (f"#comment-{self.comment_id}" if self.comment_id else "")

    @property
    def action(self) -> str:
        """Such as "Ada assigned you WEB-12", or "Ada changed 40 items"."""
        actor = self.notification.actor
        what = self.items[0].key if self.total == 1 else f"{self.total:,} items"
        verb = self.notification.get_reason_display()
        return f"{actor.display_name if actor else 'Someone'} {verb} {what}"


def visible_subjects(user: User) -> QuerySet[Subject]:
    return Subject.objects.filter(permissions.sees_item(permissions.reader(user), "item__"))


def readable_by(user: User) -> QuerySet[Notification]:
    """The user's notifications that are about something that the user may still see."""
    return user.notifications.filter(
        Exists(visible_subjects(user).filter(notification=OuterRef("pk")))
    )


def unread_count(viewer: Viewer) -> int:
    if not isinstance(viewer, User):
        return 0
    return readable_by(viewer).filter(is_read=False).count()


def mark_item_read(user: User, item: Item) -> None:
    """Marks the user's notifications that are about this item and no other."""
    others = Subject.objects.filter(notification=OuterRef("pk")).exclude(item=item)
    user.notifications.filter(~Exists(others), subjects__item=item, is_read=False).update(
        is_read=True
    )


def entries_of(user: User, notifications: Sequence[Notification], items_each: int) -> list[Entry]:
    """A notification with no item left that the user may see is left out."""
    entries = {notification.pk: Entry(notification) for notification in notifications}
    subjects = (
        visible_subjects(user)
        .filter(notification__in=entries)
        .annotate(
            place=Window(RowNumber(), partition_by=F("notification"), order_by="item_id"),
            total=Window(Count("pk"), partition_by=F("notification")),
        )
        .filter(place__lte=items_each)
        .select_related("item__project")
        .defer("item__description")
        .order_by("place")
    )
    for subject in subjects:
        entry = entries[subject.notification_id]
        entry.items.append(subject.item)
        entry.total = subject.total
    _add_details([entry for entry in entries.values() if entry.total == 1])
    return [entry for entry in entries.values() if entry.items]


def _add_details(entries: list[Entry]) -> None:
    by_moment = {(entry.items[0].pk, entry.notification.created): entry for entry in entries}
    near = Q(item__in={pk for pk, _ in by_moment}, created__in={when for _, when in by_moment})
    for item, created, pk, start in Comment.objects.filter(near).values_list(
        "item", "created", "pk", Left("body", EXCERPT_LENGTH + 1)
    ):
        if entry := by_moment.get((item, created)):
            entry.comment_id = pk
            entry.excerpt = Truncator(start).chars(EXCERPT_LENGTH)
    for change in Change.objects.filter(near).without_long_texts():
        if entry := by_moment.get((change.item_id, change.created)):
            entry.changes.append(change)

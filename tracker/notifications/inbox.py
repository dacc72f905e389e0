"""Reads notifications back, against what their reader may see now."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber

from tracker.models import Item, Notification, Subject, User
from tracker.models.people import Viewer


@dataclass
class Entry:
    notification: Notification
    items: list[Item] = field(default_factory=list)
    total: int = 0

    @property
    def action(self) -> str:
        """Such as "Ada assigned you WEB-12", or "Ada changed 40 items"."""
        actor = self.notification.actor
        what = self.items[0].key if self.total == 1 else f"{self.total:,} items"
        verb = self.notification.get_reason_display()
        return f"{actor.display_name if actor else 'Someone'} {verb} {what}"


def unread_count(viewer: Viewer) -> int:
    if not isinstance(viewer, User):
        return 0
    return Notification.objects.readable_by(viewer).filter(is_read=False).count()


def entries_of(user: User, notifications: Sequence[Notification], items_each: int) -> list[Entry]:
    """One query. A notification with no item left that the user may see is left out."""
    entries = {notification.pk: Entry(notification) for notification in notifications}
    subjects = (
        Subject.objects.visible_to(user)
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
    return [entry for entry in entries.values() if entry.items]

"""Reads notifications back, against what their reader may see now."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import OperationalError
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Window
from django.db.models.functions import Left, RowNumber
from django.utils.text import Truncator
from more_itertools import map_reduce

from tracker import permissions, sql
from tracker.fields import history
from tracker.models import Change, CodeLink, Comment, Item, Notification, Reason, Subject, User
from tracker.models.people import Viewer
from tracker.permissions import Reader

EXCERPT_LENGTH = 2_000


@dataclass
class Entry:
    notification: Notification
    items: list[Item] = field(default_factory=list)
    total: int = 0
    # What was said or changed, where the notification is about one item.
    excerpt: str = ""
    changes: list[Change] = field(default_factory=list)
    # By item, the commit or pull request that did it. None for one that is hidden from the reader.
    code: dict[int, CodeLink | None] = field(default_factory=dict)

    def link_to(self, item: Item) -> str:
        comment = self.notification.comment_id
        return item.get_absolute_url() + (f"#comment-{comment}" if comment else "")

    @property
    def action(self) -> str:
        """Such as "Ada assigned you WEB-12", or "Ada changed 40 items"."""
        what = self.items[0].key if self.total == 1 else f"{self.total:,} items"
        verb = self.notification.get_reason_display()
        if self.notification.reason == Reason.MATCHED:
            search = self.notification.search
            return f"{what} {verb} {f'“{search.name}”' if search else 'a saved search'}"
        if self.code and self.notification.reason == Reason.CHANGED:
            verb = "closed"
        return f"{self._who} {verb} {what}"

    @property
    def _who(self) -> str:
        if actor := self.notification.actor:
            return actor.display_name
        if link := next(filter(None, self.code.values()), None):
            return link.closer
        return "A repository" if self.code else "Someone"


def visible_subjects(user: User) -> QuerySet[Subject]:
    return _subjects(permissions.reader(user))


def readable_by(user: User) -> QuerySet[Notification]:
    """The user's notifications that are about something that the user may still see."""
    return _readable(user.pk, permissions.reader(user))


def rows_for(user: User) -> QuerySet[Notification]:
    """Those that the inbox lists. Of several about one item, the latest stands for all."""
    return _rows(user.pk, permissions.reader(user))


def earlier_reasons(user: User, entries: Iterable[Entry]) -> dict[int, list[Reason]]:
    """An item's row shows its latest notification. By item, the reasons of older, unread ones."""
    latest = [each.notification for each in entries if each.notification.item_id]
    unread = user.notifications.filter(is_read=False, item__in=[each.item_id for each in latest])
    rows = unread.exclude(pk__in=[each.pk for each in latest]).values_list("item", "reason")
    return map_reduce(rows, lambda row: row[0], lambda row: Reason(row[1]))


def _rows(user: int, reader: Reader) -> QuerySet[Notification]:
    later = Notification.objects.filter(user=user, item=OuterRef("item"), pk__gt=OuterRef("pk"))
    return _readable(user, reader).filter(~Exists(later))


def _subjects(reader: Reader) -> QuerySet[Subject]:
    return Subject.objects.filter(permissions.sees_item(reader, "item__"))


def _readable(user: int, reader: Reader) -> QuerySet[Notification]:
    seen = _subjects(reader).filter(notification=OuterRef("pk"))
    return Notification.objects.filter(Exists(seen), user=user)


def unread_count(viewer: Viewer) -> int:
    if not isinstance(viewer, User):
        return 0
    return sum(count for _, count in _unread(viewer.pk, permissions.reader(viewer)))


@sql.prepared
def _unread(user: int, reader: Reader) -> sql.Rows:
    return _rows(user, reader).filter(is_read=False).values_list("user").annotate(Count("pk"))


def mark_item_read(user: User, item: Item) -> None:
    """Marks the user's notifications that are about this item and no other."""
    # Even an update of nothing waits for SQLite's one writer.
    if pks := [pk for [pk] in _unread_about(user.pk, item.pk)]:
        with suppress(OperationalError):  # Reading must work on a full disk.
            Notification.objects.filter(pk__in=pks).update(is_read=True)


@sql.prepared
def _unread_about(user: int, item: int) -> sql.Rows:
    return Notification.objects.filter(user=user, item=item, is_read=False).values_list("pk")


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
    code = code_of(user, subjects)
    for subject in subjects:
        entry = entries[subject.notification_id]
        if subject.code_id:
            entry.code[subject.item_id] = code.get(subject.code_id)
        entry.items.append(subject.item)
        entry.total = subject.total
    _add_details(user, [entry for entry in entries.values() if entry.total == 1])
    return [entry for entry in entries.values() if entry.items]


def code_of(user: User, subjects: Iterable[Subject]) -> dict[int, CodeLink]:
    """By id, those of their commits and pull requests that the user may see."""
    is_seen = permissions.sees_item(permissions.reader(user), "item__")
    links = permissions.visible_code(user).filter(is_seen).select_related("repository")
    return links.in_bulk({each.code_id for each in subjects if each.code_id})


def _add_details(user: User, entries: list[Entry]) -> None:
    comments = Comment.objects.filter(
        pk__in=[entry.notification.comment_id or 0 for entry in entries]
    )
    starts = dict(comments.values_list("pk", Left("body", EXCERPT_LENGTH + 1)))
    by_pk = {entry.notification.pk: entry for entry in entries}
    links = list(
        Notification.changes.through.objects.filter(notification__in=by_pk).order_by("change_id")
    )
    found = Change.objects.filter(pk__in=[link.change_id for link in links]).without_long_texts()
    changes = {change.pk: change for change in history.shown_to(user, found)}
    for entry in entries:
        entry.excerpt = Truncator(starts.get(entry.notification.comment_id, "")).chars(
            EXCERPT_LENGTH
        )
    for link in links:
        if link.change_id in changes:
            by_pk[link.notification_id].changes.append(changes[link.change_id])

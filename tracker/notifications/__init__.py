"""Telling people what happened: in the inbox, and by e-mail."""

from tracker.notifications.announcing import Event, announce
from tracker.notifications.duplicates import bring_watchers
from tracker.notifications.inbox import mark_item_read, unread_count
from tracker.notifications.outbox import mail_is_failing
from tracker.notifications.watching import is_watching, set_watching

__all__ = [
    "Event",
    "announce",
    "bring_watchers",
    "is_watching",
    "mail_is_failing",
    "mark_item_read",
    "set_watching",
    "unread_count",
]

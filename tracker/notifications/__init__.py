"""Telling people what happened: in the inbox, and by e-mail through an outbox."""

from tracker.notifications.alerts import run_alerts
from tracker.notifications.announcing import Event, announce
from tracker.notifications.inbox import mark_item_read, unread_count
from tracker.notifications.outbox import run_mailer
from tracker.notifications.watching import is_watching, set_watching

__all__ = [
    "Event",
    "announce",
    "is_watching",
    "mark_item_read",
    "run_alerts",
    "run_mailer",
    "set_watching",
    "unread_count",
]

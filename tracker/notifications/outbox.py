"""Requests only add rows to the outbox; `serve` sends them, so SMTP never fails or slows a save."""

import logging
import threading
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import close_old_connections, connections
from django.template.loader import render_to_string
from django.utils import timezone

from tracker.models import Mail, Notification
from tracker.notifications.inbox import entries_of

logger = logging.getLogger(__name__)

POLL_SECONDS = 3
# The wait doubles after each failure, so the last try comes about 17 hours after the first.
FIRST_RETRY = timedelta(minutes=2)
ATTEMPTS = 10
ITEMS_LISTED = 20


def post_letter(to: str, subject: str, template: str, **context: object) -> None:
    Mail.objects.create(to=to, subject=subject, body=render_to_string(template, context))


def run_mailer(stop: threading.Event) -> None:
    """Send the outbox until told to stop. Several servers may run this at once."""
    while not stop.wait(POLL_SECONDS if settings.EMAIL_ENABLED else None):
        try:
            close_old_connections()
            while not stop.is_set() and send_next():
                pass
        except Exception:
            logger.exception("Could not read the outbox")
    connections.close_all()


def send_next() -> bool:
    """Try the mail that has been due longest, and say whether there was one."""
    now = timezone.now()
    mail = Mail.objects.filter(due__lte=now).order_by("due", "pk").first()
    if mail is None:
        return False
    # Booking the retry first is also the lock: only one server's update finds the row unchanged.
    unclaimed = Mail.objects.filter(pk=mail.pk, attempts=mail.attempts)
    if not unclaimed.update(attempts=mail.attempts + 1, due=now + FIRST_RETRY * 2**mail.attempts):
        return True
    try:
        if message := _message(mail):
            message.send()
    except (OSError, ValueError) as error:
        logger.warning("Try %d of %d to send mail failed: %s", mail.attempts + 1, ATTEMPTS, error)
        if mail.attempts + 1 < ATTEMPTS:
            return True
    mail.delete()
    return True


def _message(mail: Mail) -> EmailMessage | None:
    if mail.notification:
        return _notification_message(mail.notification)
    return _email(mail.to, mail.subject, mail.body)


def _notification_message(notification: Notification) -> EmailMessage | None:
    user = notification.user
    if not (user.email and user.wants_email and user.can_sign_in):
        return None
    for entry in entries_of(user, [notification], ITEMS_LISTED):
        subject = f"{entry.action}: {entry.items[0].title}" if entry.total == 1 else entry.action
        context = {"entry": entry, "site": settings.SITE_URL}
        return _email(user.email, subject, render_to_string("mail/notification.txt", context))
    return None


def _email(to: str, subject: str, body: str) -> EmailMessage:
    one_line = " ".join(subject.split())
    return EmailMessage(one_line, body, to=[to], headers={"Auto-Submitted": "auto-generated"})

"""Sends e-mail from the background process, so that SMTP never fails or slows a save."""

import logging
import threading
from datetime import timedelta
from email.utils import make_msgid
from urllib.parse import urlsplit

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import EmailMessage
from django.db import close_old_connections, connections
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.encoding import punycode

from tracker.accounts import invitations
from tracker.accounts.passwords import reset_path
from tracker.encryption import cipher
from tracker.models import Invitation, Mail, Notification, User
from tracker.notifications.inbox import entries_of

logger = logging.getLogger(__name__)

POLL_SECONDS = 3
# The wait doubles after each failure, so the last try comes about 17 hours after the first.
FIRST_RETRY = timedelta(minutes=2)
ATTEMPTS = 10
ITEMS_LISTED = 20


def send_invitation(invitation: Invitation, secret: str) -> None:
    Mail.objects.create(invitation=invitation, secret=_encrypt(secret))


def send_password_reset(user: User) -> None:
    Mail.objects.create(reset_for=user, secret=_encrypt(default_token_generator.make_token(user)))


def _encrypt(secret: str) -> str:
    return cipher("mail").encrypt(secret.encode()).decode()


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
    waiting = Mail.objects.select_related("notification", "reset_for").order_by("due", "pk")
    mail = waiting.filter(due__lte=now).first()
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
    """The mail as it reads now, or None if it should no longer be sent."""
    if mail.notification:
        return _notification_message(mail.notification)
    try:
        secret = cipher("mail").decrypt(mail.secret).decode()
    except InvalidToken:
        return None  # The secret key has changed, as it does when a backup is restored elsewhere.
    return _reset_message(mail.reset_for, secret) if mail.reset_for else _invitation_message(secret)


def _invitation_message(secret: str) -> EmailMessage | None:
    if not (invitation := invitations.find(secret)):
        return None
    link = settings.SITE_URL + reverse("invitation", args=[secret])
    body = render_to_string("mail/invitation.txt", {"invitation": invitation, "link": link})
    subject = f"{invitation.inviter.display_name} invites you to Flyswat"
    return _email(invitation.email, subject, body)


def _reset_message(user: User, token: str) -> EmailMessage | None:
    # A token ends when the account's address or password changes, or it signs in.
    if not (user.can_sign_in and default_token_generator.check_token(user, token)):
        return None
    link = settings.SITE_URL + reset_path(user, token)
    body = render_to_string("mail/password_reset.txt", {"person": user, "link": link})
    return _email(user.email, "Reset your Flyswat password", body)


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
    headers = {
        "Auto-Submitted": "auto-generated",
        # Django's own would give away the machine's name, which spam filters also distrust.
        "Message-ID": make_msgid(domain=punycode(urlsplit(settings.SITE_URL).hostname or "")),
    }
    return EmailMessage(" ".join(subject.split()), body, to=[to], headers=headers)

"""The outbox: e-mail that is waiting to be sent."""

from django.db import models
from django.utils import timezone

from tracker.models.credentials import Invitation
from tracker.models.notifications import Notification
from tracker.models.people import User


class Mail(models.Model):
    """A notification, an invitation or a password reset.

    It holds no text. It is worded when it is sent, and dropped if it is no longer true by then.
    """

    notification = models.OneToOneField(Notification, models.CASCADE, null=True)
    invitation = models.OneToOneField(Invitation, models.CASCADE, null=True)
    reset_for = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    secret = models.TextField(blank=True)  # The token in its link, encrypted.
    attempts = models.PositiveSmallIntegerField(default=0)
    due = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.notification or self.invitation or f"Password reset for {self.reset_for}")

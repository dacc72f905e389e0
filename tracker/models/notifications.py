from __future__ import annotations

from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

from tracker.models.items import Item
from tracker.models.people import User
from tracker.models.projects import Project


class Watch(models.Model):
    """A person's own choice. Without one, the owner, the reporter and commenters watch."""

    user = models.ForeignKey(User, models.CASCADE, related_name="watches")
    item = models.ForeignKey(Item, models.CASCADE, related_name="watches")
    watching = models.BooleanField(default=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "item"), name="one_watch_each"),)

    def __str__(self) -> str:
        return f"{self.user} on {self.item.key}"


class Reason(models.IntegerChoices):
    """Why someone is told. Where several apply, the highest is given."""

    CHANGED = 1, "changed"
    COMMENTED = 2, "commented on"
    MENTIONED = 3, "mentioned you in"
    ASSIGNED = 4, "assigned you"


class NotificationQuerySet(models.QuerySet["Notification"]):
    def readable_by(self, user: User) -> Self:
        subjects = Subject.objects.visible_to(user).filter(notification=OuterRef("pk"))
        return self.filter(Exists(subjects), user=user)


class Notification(models.Model):
    """One action, told to one person.

    It holds no text: what it says is read from its items when it is shown or sent, so that it
    says nothing to someone who has lost access since.
    """

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reason = models.PositiveSmallIntegerField(choices=Reason)
    created = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        indexes = (models.Index(fields=("user", "is_read"), name="unread_notifications"),)

    def __str__(self) -> str:
        return f"Notification for {self.user}"


class SubjectQuerySet(models.QuerySet["Subject"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(item__project__in=Project.objects.visible_to(user))


class Subject(models.Model):
    """An item that a notification is about. A bulk edit's notification has many."""

    notification = models.ForeignKey(Notification, models.CASCADE, related_name="subjects")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")

    objects = SubjectQuerySet.as_manager()

    def __str__(self) -> str:
        return self.item.key


class Mail(models.Model):
    """The outbox. A row is a notification, worded when it is sent, or a finished letter."""

    notification = models.OneToOneField(Notification, models.CASCADE, null=True)
    to = models.EmailField(blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    due = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.subject or str(self.notification)

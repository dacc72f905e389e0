"""Who watches what, and what they have been told."""

from __future__ import annotations

from django.db import models
from django.utils import timezone

from tracker.models.history import Change
from tracker.models.items import Comment, Item
from tracker.models.people import User
from tracker.models.repositories import CodeLink
from tracker.models.searches import SavedSearch


class Watch(models.Model):
    """A person's own choice. Without one, the owner, the reporter and commenters watch."""

    user = models.ForeignKey(User, models.CASCADE, related_name="watches")
    item = models.ForeignKey(Item, models.CASCADE, related_name="watches")
    watching = models.BooleanField(default=True)
    # The duplicate that brought them here, if that was no choice of theirs.
    brought_by = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")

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
    UNASSIGNED = 5, "unassigned you from"
    UNBLOCKED = 6, "closed the last blocker of"
    MATCHED = 7, "started to match"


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
    # Where it is about one item: that item, and what was said or changed.
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    comment = models.ForeignKey(Comment, models.SET_NULL, null=True, related_name="+")
    changes = models.ManyToManyField(Change, related_name="+")
    search = models.ForeignKey(SavedSearch, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = (
            models.Index(fields=("user", "is_read"), name="unread_notifications"),
            models.Index(fields=("user", "item"), name="notifications_by_item"),
        )

    def __str__(self) -> str:
        return f"Notification for {self.user}"


class Subject(models.Model):
    """An item that a notification is about. A bulk edit's notification has many."""

    notification = models.ForeignKey(Notification, models.CASCADE, related_name="subjects")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    # The commit or pull request that closed the item, or its last blocker.
    code = models.ForeignKey(CodeLink, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.item.key

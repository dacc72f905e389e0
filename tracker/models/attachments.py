"""Files on items."""

from __future__ import annotations

import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.items import Item
from tracker.models.people import User


class AttachmentManager(models.Manager["Attachment"]):
    def get_queryset(self) -> models.QuerySet[Attachment]:
        """Without the long columns, which even deleting an item would read."""
        return TrackedQuerySet(self.model, using=self._db).defer("content", "text")


class Attachment(TrackedModel):
    """A file on an item. Until a saved text links to it, only its uploader can see it.

    The bytes are in the database, so that every server has them, a backup is consistent, and
    they go when their item goes.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    item = models.ForeignKey(
        Item, models.CASCADE, null=True, blank=True, related_name="attachments"
    )
    uploader = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="attachments"
    )
    created = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField(editable=False)
    # Attached by itself. One that was uploaded for a comment goes when no text links to it.
    is_standalone = models.BooleanField(default=False, db_default=False, editable=False)
    content = models.BinaryField()
    # Both are empty unless it is text. That is what search reads of it.
    encoding = models.CharField(max_length=32, default="", db_default="", editable=False)
    text = models.TextField(default="", db_default="", editable=False)

    objects = AttachmentManager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("created",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("attachment", args=[self.pk])

"""What has happened to items: each change, and the bulk edits that group changes."""

from __future__ import annotations

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.items import Comment, Item, Resolution, Status
from tracker.models.names import Milestone
from tracker.models.people import User


class BulkEdit(models.Model):
    """Groups the changes of one bulk edit, so that they can be undone together."""

    actor = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="bulk_edits"
    )
    created = models.DateTimeField(default=timezone.now)
    fields = models.JSONField()
    chosen = models.PositiveIntegerField()
    changed = models.PositiveIntegerField(default=0)
    # How many items the undo put back; None until it is undone.
    restored = models.PositiveIntegerField(null=True, blank=True)
    spared = models.JSONField(default=list)  # The ids of those that it left, wholly or in part.
    # What the undo also takes back: the names that the edit made, and the closing of a milestone.
    made = models.JSONField(default=list)
    closed = models.ForeignKey(Milestone, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Bulk edit {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("bulk-edit-result", args=[self.pk])

    @property
    def comments(self) -> models.QuerySet[Comment]:
        """Those that it added, which are dated as it is."""
        return Comment.objects.filter(author=self.actor_id, created=self.created)

    @property
    def unassigned(self) -> int:
        """How many items lost an owner who could no longer see them."""
        if "owner" in self.fields or self.fields.keys().isdisjoint(("project", "confidential")):
            return 0
        return self.changes.filter(field="owner", new__isnull=True).count()


class ChangeQuerySet(TrackedQuerySet["Change"]):
    def without_long_texts(self) -> list[Change]:
        """Leaves the versions of descriptions unloaded, because each may be megabytes long."""
        long = self.filter(field="description").defer("old", "new")
        return [*self.exclude(field="description"), *long]


class Change(TrackedModel):
    """One field's old and new value, as the item's history shows them."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="changes")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="changes")
    created = models.DateTimeField(default=timezone.now)
    bulk_edit = models.ForeignKey(
        BulkEdit, models.SET_NULL, null=True, blank=True, related_name="changes"
    )
    field = models.CharField(max_length=20)
    old = models.JSONField(null=True, blank=True)
    new = models.JSONField(null=True, blank=True)
    was_updated = models.DateTimeField(null=True, editable=False)  # The item's date before it.

    objects = ChangeQuerySet.as_manager()

    class Meta:
        base_manager_name = "objects"
        indexes = (
            models.Index(fields=("created",), condition=Q(field="closed"), name="reopenings"),
        )
        ordering = ("created", "pk")

    def __str__(self) -> str:
        return f"{self.field} of {self.item.key}"


class FormerMilestone(models.Model):
    """The milestone that an item was in, or none, until that changed.

    History has only the names, which may have come to mean other milestones.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="former_milestones")
    milestone = models.ForeignKey(Milestone, models.SET_NULL, null=True, related_name="+")
    until = models.DateTimeField()
    # As the item was then.
    status = models.CharField(max_length=20, choices=Status)
    resolution = models.CharField(max_length=20, choices=Resolution, blank=True)
    estimate = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.milestone} until {self.until}"

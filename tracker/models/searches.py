"""Saved searches."""

from __future__ import annotations

from django.db import models

from tracker.models.people import User
from tracker.models.projects import Project


class SavedSearch(models.Model):
    """A query with a name: its owner's alone, or shared with whoever can see one project.

    Nothing is shared with everybody, since a name and a query tell of the work that they find.
    """

    owner = models.ForeignKey(User, models.CASCADE, related_name="saved_searches")
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, blank=True, related_name="saved_searches"
    )
    name = models.CharField(max_length=80)
    query = models.TextField()
    alerts = models.BooleanField("tell me when an item starts to match", default=False)
    time_zone = models.CharField(max_length=64, default="UTC")  # Of the dates in an alert's query.
    matched = models.BinaryField(null=True)  # What its owner knows of; None until it has run.

    class Meta:
        verbose_name_plural = "saved searches"

    def __str__(self) -> str:
        return self.name

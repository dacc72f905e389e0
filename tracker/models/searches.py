"""Saved searches."""

from __future__ import annotations

from typing import Any

from django.db import models
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from tracker.models.people import User
from tracker.models.projects import Membership, Project, Role


class SavedSearch(models.Model):
    """A query with a name: its owner's alone, or shared with whoever can see one project.

    Nothing is shared with everybody, since a name and a query tell of the work that they find.
    """

    class View(models.TextChoices):
        LIST = "list"
        BOARD = "board"
        INSIGHTS = "insights"

    owner = models.ForeignKey(User, models.CASCADE, related_name="saved_searches")
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, blank=True, related_name="saved_searches"
    )
    name = models.CharField(max_length=80)
    query = models.TextField()
    view = models.CharField(
        "opens as", max_length=16, choices=View, default=View.LIST, db_default=View.LIST
    )
    # What else its address had: a chart's choices, and whether close matches are hidden.
    choices = models.CharField(max_length=500, blank=True, default="", db_default="")
    alerts = models.BooleanField("tell me when an item starts to match", default=False)
    time_zone = models.CharField(max_length=64, default="UTC")  # Of the dates in an alert's query.
    matched = models.BinaryField(null=True)  # What its owner knows of; None until it has run.

    class Meta:
        verbose_name_plural = "saved searches"

    def __str__(self) -> str:
        return self.name


@receiver((post_save, post_delete), sender=Membership)
def _stop_sharing(instance: Membership, origin: object = None, **kwargs: Any) -> None:
    """Sharing takes the member role. Someone who loses that gets their searches back.

    Unless they can no longer read the project: then what they wrote of it stays with its members.
    """
    is_removed = getattr(origin, "model", type(origin)) is Membership  # Not with the whole project.
    is_demoted = origin is None and instance.role < Role.MEMBER
    is_now_viewer = is_demoted and instance.role == Role.VIEWER
    if is_now_viewer or ((is_demoted or is_removed) and instance.project.is_public):
        own = SavedSearch.objects.filter(owner=instance.user_id, project=instance.project_id)
        own.filter(owner__is_superuser=False).update(project=None)

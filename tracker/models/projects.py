"""Projects and their members."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Greatest

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.people import User

PROJECT_KEY = r"[A-Z][A-Z0-9_]{0,19}"


class Role(models.IntegerChoices):
    """What someone may do in a project. Each role includes the ones below it.

    The exception is a viewer, who sees everything but cannot file or comment as a reporter can.
    """

    REPORTER = 0
    VIEWER = 1
    MEMBER = 2
    ADMIN = 3


class Project(TrackedModel):
    key = models.CharField(
        max_length=20,
        unique=True,
        validators=[
            RegexValidator(
                rf"\A{PROJECT_KEY}\Z",
                "Use capital letters, digits and underscores, starting with a letter.",
            )
        ],
    )
    name = models.CharField(max_length=200)
    is_public = models.BooleanField(
        "public", default=False, help_text="Anyone can read it, signed in or not."
    )
    open_to_reports = models.BooleanField(default=False, db_default=False)
    is_demo = models.BooleanField(default=False, editable=False)
    # Kept apart from the items, so that a deleted item's number is never given out again.
    last_number = models.PositiveBigIntegerField(default=0, editable=False)
    templates = models.JSONField(default=dict, blank=True)  # A new item's description, by type.
    languages = models.JSONField(default=list, blank=True)  # Codes. With none, search guesses.

    objects = TrackedQuerySet["Project"].as_manager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("key",)

    def __str__(self) -> str:
        return self.key

    def claim_numbers(self, wanted: Sequence[int | None]) -> list[int]:
        """Numbers for new items: those wanted, or for None the next. Call it in a transaction."""
        row, missing = Project.objects.filter(pk=self.pk), wanted.count(None)
        highest = max(filter(None, wanted), default=0)
        row.update(last_number=Greatest("last_number", highest) + missing)
        free = count(row.values_list("last_number", flat=True).get() - missing + 1)
        return [next(free) if number is None else number for number in wanted]


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.MEMBER)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "project"), name="one_role_each"),)
        # Nearly every query lists its reader's projects, and this has all that it takes.
        indexes = (models.Index(fields=("user", "role", "project"), name="projects_by_role"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"

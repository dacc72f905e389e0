from __future__ import annotations

import uuid
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tracker.models.people import User
from tracker.models.projects import Project

SILENCE = timedelta(seconds=60)


class ImportedRow(models.Model):
    """What the source last said about an item.

    Comparing it with the item tells an edit made here from a change at the source. It outlives
    the item, so that the next import does not bring a deleted one back; it holds no long text.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    number = models.PositiveBigIntegerField()
    checksum = models.BigIntegerField()  # of the whole row
    title = models.BigIntegerField()  # a digest, as is the description
    description = models.BigIntegerField()
    created = models.DateTimeField(null=True)  # None where the source gave no date
    updated = models.DateTimeField(null=True)
    values = models.JSONField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("project", "number"), name="one_imported_row_each"),
        )

    def __str__(self) -> str:
        return f"Source of {self.project}-{self.number}"


class ImportJob(models.Model):
    """An import from the upload page. It lives in SQL so that any worker can show or resume it."""

    class State(models.TextChoices):
        CHECKING = "checking"
        CHECKED = "checked"
        IMPORTING = "importing"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    names = models.JSONField()  # of the files
    choices = models.JSONField()
    state = models.CharField(max_length=20, choices=State, default=State.CHECKED)
    stage = models.CharField(max_length=20, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    heard_from = models.DateTimeField(default=timezone.now)
    result = models.JSONField(default=dict)
    report = models.TextField(blank=True)

    def __str__(self) -> str:
        return ", ".join(self.names)

    def get_absolute_url(self) -> str:
        return reverse("import-job", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self._is_started and timezone.now() - self.heard_from < SILENCE

    @property
    def was_interrupted(self) -> bool:
        return self._is_started and not self.is_running

    @property
    def _is_started(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.IMPORTING)


class ImportPiece(models.Model):
    """Part of an uploaded file, small enough to write without holding up anyone else."""

    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="pieces")
    file = models.PositiveSmallIntegerField()  # an index into the job's names
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece of {self.job}"

"""The record that lets a form be sent twice and done once. See `tracker.middleware.once`."""

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form post that wrote to the database."""

    digest = models.CharField(max_length=64, primary_key=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    response = models.BinaryField(null=True)  # Encrypted. None until the request has finished.

    def __str__(self) -> str:
        return f"Submission at {self.created}"

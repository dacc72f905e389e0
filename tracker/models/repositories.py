"""Git repositories, the commits and pull requests that name items, and the log of deliveries."""

import secrets
from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tracker.models.items import Change, Item
from tracker.models.projects import Project


def new_secret() -> str:
    return secrets.token_hex(32)


class Repository(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="repositories")
    url = models.CharField("address", max_length=500)
    # Not a digest, since signatures are checked against it.
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    is_public = models.BooleanField("public", default=False)

    class Meta:
        ordering = ("pk",)
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        """Such as `example/web`."""
        return urlsplit(self.url).path.strip("/").removesuffix(".git") or self.url

    @property
    def hook_path(self) -> str:
        return reverse("git-hook", args=[self.project.key])


class CodeLink(models.Model):
    """A commit or a pull request that names an item."""

    class State(models.TextChoices):
        PUSHED = "pushed"
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"  # For a commit: it is on the default branch.

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="links")
    item = models.ForeignKey(Item, models.CASCADE, related_name="code_links")
    number = models.PositiveBigIntegerField(default=0)  # of a pull request
    sha = models.CharField(max_length=64, blank=True, db_index=True)  # or that of its merge
    title = models.CharField(max_length=255)
    url = models.CharField(max_length=500)
    author = models.CharField(max_length=150, blank=True)
    branch = models.CharField(max_length=255, blank=True)
    state = models.CharField(max_length=10, choices=State)
    created = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(null=True)  # of a pull request, by the forge's clock
    landing = models.CharField(max_length=64, blank=True)  # The default branch's head after it.
    # A digest of its text, once that has had its one chance to close the item.
    spent = models.CharField(max_length=64, blank=True)
    closing = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="code_links")

    def __str__(self) -> str:
        return f"#{self.number}" if self.number else self.sha[:7]


class GitDelivery(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="deliveries")
    created = models.DateTimeField(default=timezone.now)
    event = models.CharField(max_length=300)
    outcome = models.TextField()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.event

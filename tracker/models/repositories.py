"""Git repositories, who pushes to them, the work that names items, and the log of deliveries."""

import secrets
from base64 import b64encode
from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tracker.models.history import Change
from tracker.models.items import Item
from tracker.models.people import User
from tracker.models.projects import Project


def new_secret() -> str:
    """Any text would do, but GitLab signs only with one of this form."""
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


class Repository(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="repositories")
    url = models.CharField("address", max_length=500)
    # Not a digest, since signatures are checked against it.
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    is_public = models.BooleanField("public", default=False)
    # The default branch's latest hashes, shortened and with spaces between.
    recent_commits = models.TextField(blank=True, default="", editable=False)

    class Meta:
        ordering = ("pk",)
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        """Such as `example/web`."""
        return urlsplit(self.url).path.strip("/").removesuffix(".git") or self.url

    @property
    def hook_path(self) -> str:
        return reverse("git-hook", args=[self.project.key])


class ForgeAccount(models.Model):
    """Someone whose work names items, and the member that a project's admin says they are.

    It goes by the forge's number for them, since people choose their own names and addresses.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="forge_accounts")
    host = models.CharField(max_length=500)
    number = models.BigIntegerField()
    login = models.CharField(max_length=255)
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ("host", "login")
        constraints = (
            models.UniqueConstraint(fields=("project", "host", "number"), name="one_forge_account"),
        )

    def __str__(self) -> str:
        return f"{self.login} on {self.host}"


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
    # A digest of what stays the same when a commit is reworded.
    fingerprint = models.CharField(max_length=64, blank=True, default="")
    # Whether this pull request has had its one chance to put the item in progress.
    has_started = models.BooleanField(default=False, db_default=False)
    closing = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="code_links")
    closed_by = models.TextField(blank=True, default="")  # the forge account, as it was then named

    def __str__(self) -> str:
        return f"#{self.number}" if self.number else self.sha[:7]

    @property
    def full_name(self) -> str:
        """Such as `example/web#7` or `example/web@a1b2c3d`."""
        return f"{self.repository}{'' if self.number else '@'}{self}"

    @property
    def closer(self) -> str:
        """Who closed its item, for a closing that is in no member's name."""
        return self.closed_by or str(self.repository)


class GitDelivery(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="deliveries")
    created = models.DateTimeField(default=timezone.now)
    event = models.CharField(max_length=300)
    outcome = models.TextField()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.event

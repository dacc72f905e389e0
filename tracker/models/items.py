"""Items, their labels and comments, and their history."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Self

from django.db import models, transaction
from django.db.models import Exists, ExpressionWrapper, F, OuterRef, Q, Value
from django.db.models.functions import Concat
from django.urls import reverse
from django.utils import timezone

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.people import User
from tracker.models.projects import PROJECT_KEY, Membership, Milestone, Project, refuse_namesake

ITEM_NUMBER = r"[0-9]{1,19}"


class Type(models.TextChoices):
    BUG = "bug"
    TASK = "task"
    FEATURE = "feature"


class Status(models.TextChoices):
    NEW = "new"
    OPEN = "open"
    IN_PROGRESS = "in_progress", "In progress"
    QA = "qa", "QA"
    CLOSED = "closed"


class Priority(models.TextChoices):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Markup(models.TextChoices):
    """The language of a description or a comment. Only an import brings Jira's."""

    MARKDOWN = "markdown"
    JIRA = "jira"


class Label(TrackedModel):
    """Shared by all projects. A viewer learns of a label only from items that they can see."""

    name = models.CharField(max_length=255, unique=True)

    objects = TrackedQuerySet["Label"].as_manager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        refuse_namesake(self, Label.objects.all(), "There is already a label with that name.")


class ItemQuerySet(TrackedQuerySet["Item"]):
    def with_keys(self, keys: Iterable[str]) -> Self:
        """The items with these keys, in either case. Text that is no key matches nothing."""
        named = {
            (found[1], int(found[2]))
            for key in keys
            if (found := re.fullmatch(f"({PROJECT_KEY})-({ITEM_NUMBER})", key.upper()))
            and int(found[2]) <= models.BigIntegerField.MAX_BIGINT
        }
        # Three lists, since SQLite refuses a thousand alternatives. The first two use the index.
        key = Concat("project__key", Value("-"), "number", output_field=models.CharField())
        return self.alias(whole_key=key).filter(
            project__key__in={project for project, _ in named},
            number__in={number for _, number in named},
            whole_key__in={f"{project}-{number}" for project, number in named},
        )

    def as_links(self) -> Self:
        """Loads what a link to each item shows, and no long text."""
        return self.select_related("project").defer("description", "original")


class Item(TrackedModel):
    """A bug, a task or a feature."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    number = models.PositiveBigIntegerField(editable=False)
    type = models.CharField(max_length=20, choices=Type, default=Type.BUG)
    status = models.CharField(max_length=20, choices=Status, default=Status.NEW)
    priority = models.CharField(max_length=20, choices=Priority, blank=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="owned")
    reporter = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="reported"
    )
    labels = models.ManyToManyField(Label, blank=True, related_name="items")
    milestone = models.ForeignKey(
        Milestone, models.SET_NULL, null=True, blank=True, related_name="items"
    )
    estimate = models.FloatField(null=True, blank=True)
    confidential = models.BooleanField(default=False, db_default=False)
    duplicate_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="duplicates"
    )
    created = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(default=timezone.now)
    title = models.CharField(max_length=1000)
    # An imported item's values that have no exact equivalent here: {"status": "Triage"}.
    original = models.JSONField(default=dict, blank=True)
    # After the others, so that SQLite reads them without passing a long text.
    description = models.TextField(blank=True)
    markup = models.CharField(
        max_length=20, choices=Markup, default=Markup.MARKDOWN, db_default=Markup.MARKDOWN.value
    )

    objects = ItemQuerySet.as_manager()

    class Meta:
        base_manager_name = "objects"
        constraints = (models.UniqueConstraint(fields=("project", "number"), name="unique_key"),)

    def __str__(self) -> str:
        return f"{self.key} {self.title}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            if self._state.adding:
                [self.number] = self.project.claim_numbers([self.number])
            super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return f"/items/{self.key}"

    @property
    def key(self) -> str:
        return f"{self.project.key}-{self.number}"


class Comment(TrackedModel):
    item = models.ForeignKey(Item, models.CASCADE, related_name="comments")
    author = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="comments"
    )
    created = models.DateTimeField(default=timezone.now)
    edited = models.DateTimeField(null=True, blank=True)
    body = models.TextField()
    markup = models.CharField(
        max_length=20, choices=Markup, default=Markup.MARKDOWN, db_default=Markup.MARKDOWN.value
    )

    objects = TrackedQuerySet["Comment"].as_manager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("created", "pk")

    def __str__(self) -> str:
        return f"Comment on {self.item.key}"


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

    def __str__(self) -> str:
        return f"Bulk edit {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("bulk-edit-result", args=[self.pk])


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

    objects = ChangeQuerySet.as_manager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("created", "pk")

    def __str__(self) -> str:
        return f"{self.field} of {self.item.key}"


# The ways in which a person takes part in a project: the model, and its paths to both.
TIES: tuple[tuple[type[models.Model], str, str], ...] = (
    (Membership, "user", "project"),
    (Item, "owner", "project"),
    (Item, "reporter", "project"),
    (Comment, "author", "item__project"),
)


def naming(
    model: type[models.Model], person: str, project: str, projects: Iterable[int], *filters: Q
) -> Exists:
    """A filter on people: those whom a row of the model names, in one of these projects."""
    rows = model._base_manager.filter(*filters, **{person: OuterRef("pk")})
    # The sum has no index. With one, SQLite would read a project's rows again for each person.
    unindexed = ExpressionWrapper(F(project) + 0, models.BigIntegerField())
    return Exists(rows.alias(where=unindexed).filter(where__in=projects))

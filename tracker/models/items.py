"""Items, their keys, and their comments."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Self

from django.db import models, transaction
from django.db.models import Exists, ExpressionWrapper, F, OuterRef, Q, Value
from django.db.models.functions import Concat
from django.db.models.lookups import In
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from more_itertools import chunked

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.names import Label, Milestone
from tracker.models.people import User
from tracker.models.projects import PROJECT_KEY, Membership, Project

ITEM_NUMBER = r"[0-9]{1,19}"
KEYS_AT_ONCE = 2_000  # Under every database's limit on the parameters of one query.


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


class Resolution(models.TextChoices):
    DONE = "done"
    DUPLICATE = "duplicate"
    WONTFIX = "wontfix", "Won’t fix"
    INVALID = "invalid"


class Markup(models.TextChoices):
    """The language of a description or a comment. Only an import brings Jira's."""

    MARKDOWN = "markdown"
    JIRA = "jira"


def split_keys(texts: Iterable[str]) -> set[tuple[str, int]]:
    """The project and number of each text that is a key."""
    return {
        (found[1], int(found[2]))
        for text in texts
        if (found := re.fullmatch(f"({PROJECT_KEY})-({ITEM_NUMBER})", text.upper()))
        and int(found[2]) <= models.BigIntegerField.MAX_BIGINT
    }


class ItemQuerySet(TrackedQuerySet["Item"]):
    def with_keys(self, keys: Iterable[str]) -> Self:
        """The items that have or had these keys, in either case. Other text matches nothing."""
        named = split_keys(keys)
        spelt = {f"{project}-{number}" for project, number in named}
        # Three lists, since SQLite refuses a thousand alternatives. The first two use the index.
        key = Concat("project__key", Value("-"), "number", output_field=models.CharField())
        present = Item.objects.filter(
            In(key, spelt),
            project__key__in={project for project, _ in named},
            number__in={number for _, number in named},
        )
        former = FormerKey.objects.filter(key__in=spelt)
        return self.filter(pk__in=present.values("pk").union(former.values("item")))

    def by_key(self, keys: Iterable[str]) -> dict[str, Item]:
        """The same, under each of their keys, for any number of them."""
        found: dict[str, Item] = {}
        for some in chunked(keys, KEYS_AT_ONCE):
            items = {item.pk: item for item in self.with_keys(some)}
            found |= {item.key: item for item in items.values()}
            if any(key.upper() not in found for key in some):
                former = FormerKey.objects.filter(item__in=items).values_list("key", "item")
                found |= {key: items[pk] for key, pk in former if key not in found}
        return found

    def originals(self) -> dict[int, list[int]]:
        """For each duplicate among these, the ids of its original, of that one's, and so on."""
        links: dict[int, int | None] = dict(self.values_list("pk", "duplicate_of"))
        chains: dict[int, list[int]] = {pk: [] for pk in links if links[pk]}
        while unread := {*filter(None, links.values())} - links.keys():
            links |= dict(Item.objects.filter(pk__in=unread).values_list("pk", "duplicate_of"))
        for pk, chain in chains.items():
            # Older data may hold a circle.
            while (original := links[chain[-1] if chain else pk]) and original not in chain:
                chain.append(original)
        return chains

    def as_links(self) -> Self:
        """Loads what a link to each item shows, and no long text."""
        return self.select_related("project").defer("description", "original", "fields")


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
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="children"
    )
    blocks = models.ManyToManyField(
        "self", symmetrical=False, blank=True, related_name="blocked_by"
    )
    related = models.ManyToManyField("self", blank=True)
    due = models.DateField(null=True, blank=True)
    # What a crash reporter calls the crash, and how often it has posted that.
    fingerprint = models.CharField(max_length=255, null=True, blank=True)  # noqa: DJ001
    occurrences = models.PositiveBigIntegerField(null=True, blank=True)
    # These three are empty unless it is closed, and where an import did not know them.
    resolution = models.CharField(max_length=20, choices=Resolution, blank=True, default="")
    closed = models.DateTimeField(null=True, blank=True)
    closer = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="closed")
    # Values of the project's custom fields: {"sprint": ["12"], "affected_users": 40}.
    fields = models.JSONField(default=dict, blank=True)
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
        indexes = (
            # All that the list of milestones reads, which would otherwise take a page an item.
            models.Index(
                fields=(
                    *("milestone", "created", "status", "resolution", "estimate"),
                    *("project", "confidential", "reporter"),
                ),
                name="milestone_progress",
            ),
            models.Index(
                fields=("fingerprint", "occurrences"),
                condition=Q(fingerprint__isnull=False),
                name="crashes",
            ),
        )

    def __str__(self) -> str:
        return f"{self.key} {self.title}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic(savepoint=False):
            if self._state.adding:
                [self.number] = self.project.claim_numbers([self.number])
            super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return f"/items/{self.key}"

    @property
    def key(self) -> str:
        return f"{self.project.key}-{self.number}"


class FormerKey(TrackedModel):
    """The key that an item had before it moved to another project."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="former_keys")
    key = models.CharField(max_length=40, unique=True)

    objects = TrackedQuerySet["FormerKey"].as_manager()

    class Meta:
        base_manager_name = "objects"

    def __str__(self) -> str:
        return self.key

    @classmethod
    def numbers_in(cls, project: str) -> dict[int, int]:
        """Those that moved items had in the project with this key, each with its item's id."""
        rows = cls.objects.filter(key__startswith=f"{project}-").values_list("key", "item")
        return {int(key.rpartition("-")[2]): pk for key, pk in rows}


@receiver(post_save, sender=Project)
def _pass_former_keys(instance: Project, created: bool, **kwargs: Any) -> None:
    """Items may have moved out of a deleted project that had this key."""
    if created and (numbers := FormerKey.numbers_in(instance.key)):
        [instance.last_number] = instance.claim_numbers([max(numbers)])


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


class Mention(TrackedModel):
    """A person or a key that an item's description, or one of its comments, names."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="mentions")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="mentions")
    # One of these, as text, since what it names may only arrive with a later import.
    person = models.CharField(max_length=150, blank=True)
    key = models.CharField(max_length=255, blank=True, db_index=True)  # Or an issue's address.
    # Such as `#12`, if the text has not this key but something that could come to mean another.
    written = models.CharField(max_length=40, blank=True)
    # The edit of the description that brought it, if it was not there from the start.
    change = models.ForeignKey("Change", models.SET_NULL, null=True, related_name="+")

    objects = TrackedQuerySet["Mention"].as_manager()

    class Meta:
        base_manager_name = "objects"

    def __str__(self) -> str:
        return self.key or f"@{self.person}"


# The ways in which a person takes part in a project: the model, and its paths to both.
TIES: tuple[tuple[type[models.Model], str, str], ...] = (
    (Membership, "user", "project"),
    (Item, "owner", "project"),
    (Item, "reporter", "project"),
    (Item, "closer", "project"),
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

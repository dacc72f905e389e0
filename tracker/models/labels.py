"""Labels."""

from typing import Any

from django.db import models
from django.utils import timezone

from search.tracking import TrackedModel, TrackedQuerySet
from tracker.models.projects import refuse_namesake


class Colour(models.TextChoices):
    """In the order of the hues in components.css."""

    RED = "red"
    ORANGE = "orange"
    YELLOW = "yellow"
    GREEN = "green"
    TEAL = "teal"
    BLUE = "blue"
    PURPLE = "purple"
    PINK = "pink"
    GREY = "grey"


class Label(TrackedModel):
    """Shared by all projects. A viewer learns of a label only from items that they can see."""

    name = models.CharField(max_length=255, unique=True)
    colour = models.CharField(max_length=20, choices=Colour, blank=True, default="")
    description = models.CharField(max_length=255, blank=True, default="")
    # Tells each process when to read the colours and descriptions again.
    styled = models.DateTimeField(null=True, editable=False, db_index=True)

    objects = TrackedQuerySet["Label"].as_manager()

    class Meta:
        base_manager_name = "objects"
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.styled = timezone.now() if self.colour or self.description else None
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {*kwargs["update_fields"], "styled"}
        super().save(*args, **kwargs)

    def clean(self) -> None:
        refuse_namesake(self, Label.objects.all(), "There is already a label with that name.")

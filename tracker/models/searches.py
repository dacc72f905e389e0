from __future__ import annotations

from typing import Self

from django.db import models
from django.db.models import Q

from tracker.models.people import User, Viewer
from tracker.models.projects import Project, Role


class SavedSearchQuerySet(models.QuerySet["SavedSearch"]):
    def visible_to(self, viewer: Viewer) -> Self:
        shared = Q(project__in=Project.objects.visible_to(viewer))
        return self.filter(shared | Q(owner_id=viewer.pk, project=None))

    def editable_by(self, viewer: Viewer) -> Self:
        administered = Project.objects.where_role(viewer, Role.ADMIN)
        return self.visible_to(viewer).filter(Q(owner_id=viewer.pk) | Q(project__in=administered))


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

    objects = SavedSearchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "saved searches"

    def __str__(self) -> str:
        return self.name

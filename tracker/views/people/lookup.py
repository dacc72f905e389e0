import re

from django.core.exceptions import PermissionDenied
from django.http import Http404

from tracker.actions import require
from tracker.models import Project, Role
from tracker.models.people import Viewer
from tracker.models.projects import PROJECT_KEY


def get_project_or_404(viewer: Viewer, key: str, role: Role = Role.VIEWER) -> Project:
    """A project that the viewer may not see is answered exactly as one that does not exist."""
    if re.fullmatch(PROJECT_KEY, key.upper()):
        for project in Project.objects.visible_to(viewer).filter(key=key.upper()):
            require(viewer, project, role)
            return project
    raise Http404("There is no such project, or you cannot see it.")


def require_superuser(viewer: Viewer) -> None:
    if not viewer.is_superuser:
        raise PermissionDenied("Only an administrator of this Flyswat can do that.")

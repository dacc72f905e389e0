"""Who may do what. An actor of None is the terminal, which may do anything."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet

from tracker.models import Project, Role, User
from tracker.models.items import involved_in
from tracker.models.people import Viewer

Actor = Viewer | None


def may(actor: Actor, project: Project, role: Role) -> bool:
    if actor is None or actor.is_superuser or (role == Role.VIEWER and project.is_public):
        return True
    return Project.objects.where_role(actor, role).filter(pk=project.pk).exists()


def require(actor: Actor, project: Project, role: Role) -> None:
    if not may(actor, project, role):
        raise PermissionDenied(f"You need the {role.label.lower()} role in this project.")


def role_to_delete(actor: Actor, author_id: int | None) -> Role:
    return Role.MEMBER if actor and actor.pk == author_id else Role.ADMIN


def person(actor: Actor) -> User | None:
    """Whom history names for what the actor does."""
    return actor if isinstance(actor, User) else None


def assignable(actor: Actor, project: Project) -> QuerySet[User]:
    """Who can own an item of the project: nobody whom the actor could not already know of."""
    if actor is None or actor.is_superuser:
        return User.objects.all()
    return User.objects.filter(Q(pk=actor.pk) | involved_in(project))

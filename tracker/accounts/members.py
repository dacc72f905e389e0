"""Giving, changing and taking away a person's role in a project."""

from django.core.exceptions import ValidationError
from django.db import transaction

from tracker.account_permissions import require_may_set_role
from tracker.models import Membership, Project, Role, User


def grant(project: Project, user: User, role: Role) -> Role:
    """Give at least this role, never lowering one, and return the role that the user now has."""
    membership, _ = project.memberships.get_or_create(user=user, defaults={"role": role})
    project.memberships.filter(user=user, role__lt=role).update(role=role)
    return Role(max(membership.role, role))


@transaction.atomic
def set_role(actor: User, project: Project, user: User, role: Role | None) -> None:
    """Change a member's role, or with None remove the member."""
    # Held so that two admins who step down at once cannot each count on the other.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    require_may_set_role(actor, project, user.pk, role)
    admins = project.memberships.filter(role=Role.ADMIN).values_list("user", flat=True)
    if role != Role.ADMIN and list(admins) == [user.pk] and not actor.is_superuser:
        raise ValidationError(f"{project.key} needs an admin. Make someone else one first.")
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})

from django.core.exceptions import ValidationError
from django.db import transaction

from tracker.models import Membership, Project, Role, User
from tracker.permissions import require


@transaction.atomic
def set_role(actor: User, project: Project, user: User, role: Role | None) -> None:
    """Add or change a member, or with None remove one. Admins may, and anyone may leave."""
    # Held so that two admins who step down at once cannot each count on the other.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if role is not None or user != actor:
        require(actor, project, Role.ADMIN)
    admins = project.memberships.filter(role=Role.ADMIN).values_list("user", flat=True)
    if role != Role.ADMIN and list(admins) == [user.pk] and not actor.is_superuser:
        raise ValidationError(f"{project.key} needs an admin. Make someone else one first.")
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})

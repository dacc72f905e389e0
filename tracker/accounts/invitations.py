"""An invitation carries its inviter's authority, so that is checked again when it is accepted."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from tracker import permissions
from tracker.models import Change, Invitation, Membership, Project, Role, User
from tracker.models.credentials import INVITATION_LIFETIME, digest_of
from tracker.models.items import TIES, naming
from tracker.models.people import WITHOUT_PASSWORD
from tracker.permissions import may


def claimable_by(inviter: User) -> QuerySet[User]:
    """The imported accounts that this person may hand to someone.

    Nobody has ever used such an account. A project's admin may hand one over only if all that it
    has done and may do lies in projects that they run.
    """
    unused = User.objects.filter(
        WITHOUT_PASSWORD,
        last_login=None,
        tokens=None,
        is_active=True,
        is_staff=False,
        is_superuser=False,
    )
    real = Project.objects.filter(is_demo=False)
    own = permissions.projects_with_role(inviter, Role.ADMIN).filter(is_demo=False)
    if inviter.is_superuser:
        return unused.filter(Q(is_demo=False) | _tied_to(real))
    return unused.filter(_tied_to(own)).exclude(_tied_to(real.exclude(pk__in=own)))


def _tied_to(projects: QuerySet[Project]) -> Q:
    pks = projects.values_list("pk", flat=True)
    edited = naming(Change, "actor", "item__project", pks)
    return Q(*(naming(*tie, pks) for tie in TIES), edited, _connector=Q.OR)


def pending() -> QuerySet[Invitation]:
    fresh = Invitation.objects.filter(created__gt=timezone.now() - INVITATION_LIFETIME)
    return fresh.select_related("inviter", "project", "claims").order_by("-created")


def may_invite(inviter: User, project: Project | None) -> bool:
    return inviter.is_active and (
        may(inviter, project, Role.ADMIN) if project else inviter.is_superuser
    )


def find(secret: str) -> Invitation | None:
    invitation = pending().filter(digest=digest_of(secret)).first()
    if invitation is None or not may_invite(invitation.inviter, invitation.project):
        return None
    if invitation.claims and not claimable_by(invitation.inviter).contains(invitation.claims):
        return None
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Use the invitation up, and save the new, claimed or existing account with its role."""
    # Whoever deletes the row has it. A claim also ends every other invitation to that account.
    same = Q(claims=invitation.claims) if invitation.claims else Q(pk=invitation.pk)
    if not Invitation.objects.filter(same).delete()[0]:
        raise PermissionDenied("This invitation has just been used.")
    if invitation.claims or user.pk is None:
        user.is_demo = False
        user.save()
    if invitation.project:
        membership, _ = Membership.objects.get_or_create(
            user=user, project=invitation.project, defaults={"role": invitation.role}
        )
        if membership.role < invitation.role:
            membership.role = invitation.role
            membership.save()

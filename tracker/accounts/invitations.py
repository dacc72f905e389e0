"""Finding and accepting invitations.

An invitation carries its inviter's authority, so that is checked again whenever it is used.
"""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from tracker import account_permissions
from tracker.accounts import members
from tracker.accounts.merging import take_over
from tracker.models import Invitation, Role, User
from tracker.models.credentials import INVITATION_LIFETIME, digest_of
from tracker.models.people import Viewer


def pending(viewer: Viewer) -> QuerySet[Invitation]:
    """Those that the viewer may revoke, each with only the projects that the viewer runs."""
    return (
        account_permissions.revocable_invitations(viewer)
        .filter(created__gt=timezone.now() - INVITATION_LIFETIME)
        .select_related("inviter", "claims")
        .prefetch_related(Prefetch("projects", account_permissions.administered_by(viewer)))
        .order_by("-created")
    )


def find(secret: str) -> Invitation | None:
    """The invitation with this secret, if it still works."""
    for invitation in Invitation.objects.filter(digest=digest_of(secret)):
        if timezone.now() < invitation.expires and account_permissions.may_invite(
            invitation.inviter, list(invitation.projects.all()), invitation.claims
        ):
            return invitation
    return None


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Use the invitation up, for a new account, the imported one that it claims, or another."""
    if user.pk and invitation.barred.contains(user):
        raise PermissionDenied("Your role was changed after this invitation. Ask for a new one.")
    projects = list(invitation.projects.all())
    # Whoever deletes the row has it. A claim also ends every other invitation to that account.
    same = Q(claims=invitation.claims) if invitation.claims else Q(pk=invitation.pk)
    if not Invitation.objects.filter(same).delete()[1].get(Invitation._meta.label):
        raise PermissionDenied("This invitation has just been used.")
    if invitation.email:
        # A second copy could otherwise be kept, to come back with under another name.
        Invitation.objects.filter(
            email__iexact=invitation.email,
            projects__in=projects,
            role__lte=invitation.role,
            claims=None,
        ).delete()
    if user.pk is None or user == invitation.claims:
        user.is_demo = False
        user.save()
    elif invitation.claims:
        take_over(invitation.inviter, user, invitation.claims)
    for project in projects:
        members.grant(project, user, Role(invitation.role))

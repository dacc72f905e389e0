"""Who may see people, invite them, manage members and hand over imported accounts.

`tracker.permissions` has the rules for projects and items, on which these build.
"""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db.models import Model, Q, QuerySet

from tracker.models import Change, Invitation, Membership, Project, Role, User
from tracker.models.items import TIES, naming
from tracker.models.people import WITHOUT_LOGIN, Viewer
from tracker.permissions import (
    Actor,
    named_on_items,
    projects_with_role,
    reader,
    require,
    visible_projects,
)

APPEARANCES: list[tuple[type[Model], str, str]] = [*TIES, (Change, "actor", "item__project")]


# Seeing


def visible_memberships(viewer: Viewer) -> QuerySet[Membership]:
    """A public project's items are for anyone, but its list of members is for its members."""
    return Membership.objects.filter(project__in=projects_with_role(viewer, Role.VIEWER))


def sees_members(viewer: Viewer, project: Project) -> bool:
    return projects_with_role(viewer, Role.VIEWER).contains(project)


def visible_people(viewer: User) -> dict[str, QuerySet[User]]:
    """By kind. Superusers see every account; others their teammates, and those they may invite."""
    kinds = {"active": User.objects.able_to_sign_in()}
    if may_invite_somewhere(viewer):
        kinds["imported"] = claimable_by(viewer)
    if viewer.is_superuser:
        kinds["deactivated"] = User.objects.filter(is_active=False)
    else:
        teammates = Q(pk__in=visible_memberships(viewer).values("user"))
        kinds["active"] = kinds["active"].filter(teammates | Q(pk=viewer.pk))
    return kinds


# Members and invitations


def administered_by(viewer: Viewer) -> QuerySet[Project]:
    return projects_with_role(viewer, Role.ADMIN)


def require_may_set_role(actor: User, project: Project, member_id: int, role: Role | None) -> None:
    """A project's admins give and take roles, and anyone may leave."""
    if role is not None or member_id != actor.pk:
        require(actor, project, Role.ADMIN)


def may_invite_somewhere(inviter: User) -> bool:
    return inviter.is_superuser or administered_by(inviter).exists()


def may_invite(inviter: User, projects: Collection[Project], claims: User | None) -> bool:
    """To projects that one administers. Only a superuser invites to none."""
    if not inviter.is_active or (claims and not claimable_by(inviter).contains(claims)):
        return False
    return inviter.is_superuser or (bool(projects) and {*projects} <= {*administered_by(inviter)})


def revocable_invitations(viewer: Viewer) -> QuerySet[Invitation]:
    if viewer.is_superuser:
        return Invitation.objects.all()
    return Invitation.objects.filter(projects__in=administered_by(viewer)).distinct()


# Imported accounts


def unused_accounts() -> QuerySet[User]:
    return User.objects.filter(
        WITHOUT_LOGIN,
        last_login=None,
        tokens=None,
        is_active=True,
        is_staff=False,
        is_superuser=False,
    )


def claimable_by(inviter: User) -> QuerySet[User]:
    """The imported accounts that this person may hand to someone.

    Nobody has ever used such an account. A project's admin may hand one over only if all that it
    has done and may do lies in projects that they run.
    """
    unused, real = unused_accounts(), Project.objects.filter(is_demo=False)
    own = administered_by(inviter).filter(is_demo=False)
    if inviter.is_superuser:
        return unused.filter(Q(is_demo=False) | _appears_in(real))
    return unused.filter(_appears_in(own)).exclude(_appears_in(real.exclude(pk__in=own)))


def require_claimable(actor: User, imported: User) -> None:
    if not claimable_by(actor).contains(imported):
        raise PermissionDenied(
            "You can hand over an imported account that nobody has used, and that appears only "
            "in projects where you are an admin. This is not one."
        )


def attributable_by(actor: Actor) -> QuerySet[User]:
    """The accounts to which this person's import may give items and comments.

    Those that they can see in some project, and unused ones that are in none.
    """
    if actor is None or actor.is_superuser:
        return User.objects.all()
    teammates = Q(pk__in=visible_memberships(actor).values("user"))
    named = named_on_items(reader(actor), visible_projects(actor).values_list("pk", flat=True))
    unused = WITHOUT_LOGIN & Q(last_login=None) & ~_appears_in(Project.objects.all())
    return User.objects.filter(teammates | named | unused)


def projects_of(imported: User) -> QuerySet[Project]:
    """Where the account has items, comments, history or a role."""
    appearances = (
        Q(pk__in=model._base_manager.filter(**{person: imported}).values(project))
        for model, person, project in APPEARANCES
    )
    return Project.objects.filter(Q(*appearances, _connector=Q.OR), is_demo=False)


def _appears_in(projects: QuerySet[Project]) -> Q:
    pks = projects.values_list("pk", flat=True)
    return Q(*(naming(*appearance, pks) for appearance in APPEARANCES), _connector=Q.OR)

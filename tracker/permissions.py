"""Who may see and do what. Pages, the API, search and notifications all ask here.

An actor of None is the terminal, which like a superuser may do anything.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Value
from django.db.models.lookups import LessThan
from more_itertools import map_reduce

from tracker.models import (
    BulkEdit,
    CodeLink,
    Comment,
    Item,
    Label,
    Membership,
    Milestone,
    Project,
    Role,
    SavedSearch,
    User,
    Webhook,
)
from tracker.models.items import ItemQuerySet, naming
from tracker.models.people import WITHOUT_LOGIN, Viewer


class Scope(NamedTuple):
    """Less than a person may see and do: an API token's share, or a webhook's."""

    user: int | None  # whose memberships count; None for every role everywhere
    projects: tuple[int, ...] | None = None
    sees_confidential: bool = True


Actor = Viewer | None
Reader = int | Scope | None
"""What limits a query: a user's id, a scope, or None for no limit.

Each rule takes one, so that the same rule serves in a view and in `tracker.sql`.
"""

V = TypeVar("V", bound=Viewer)
SIGNED_OUT = 0  # No user has this id.


def reader(actor: Actor) -> Reader:
    if scope := getattr(actor, "scope", None):
        return scope
    return None if actor is None or actor.is_superuser else actor.pk or SIGNED_OUT


def narrowed(viewer: V, scope: Scope) -> V:
    """The viewer, who from now on acts only within the scope, and never as an administrator."""
    viewer.scope, viewer.is_superuser = scope, False  # type: ignore[union-attr]
    return viewer


def viewer_for(webhook: Webhook, projects: Iterable[Project] | None = None) -> Viewer:
    """Nobody, with a role in every public project and in the webhook's own, or in these."""
    own = [project.pk for project in (webhook.projects.all() if projects is None else projects)]
    covered = Project.objects.filter(Q(is_public=True) | Q(pk__in=own))
    pks = tuple(covered.values_list("pk", flat=True))
    return narrowed(AnonymousUser(), Scope(None, pks, webhook.confidential))


def overseer() -> Viewer:
    """Nobody, with a role in every project."""
    return narrowed(AnonymousUser(), Scope(None))


def person(actor: Actor) -> User | None:
    """Whom history names for what the actor does."""
    return actor if isinstance(actor, User) else None


# Seeing


def has_role(reader: Reader, project: str, role: Role = Role.VIEWER) -> Q:
    """A filter on rows whose column `project` names a project where the reader has this role.

    Members have a reporter's rights too, and so has anyone signed in where reports are open.
    """
    if reader is None:
        return ~Q(pk__in=[])
    if isinstance(reader, Scope):
        return has_role(reader.user, project, role) & _in_scope(reader, project)
    memberships = Membership.objects.filter(user_id=reader, role__gte=role)
    if role != Role.REPORTER:
        return Q(**{f"{project}__in": memberships.values("project")})
    writing = memberships.exclude(role=Role.VIEWER).values("project")
    return Q(**{f"{project}__in": writing}) | _is_open_to(reader, project)


def _is_open_to(user: int, project: str) -> Q:
    column = "open_to_reports" if project == "pk" else f"{project}__open_to_reports"
    return Q(LessThan(Value(SIGNED_OUT), user), **{column: True})


def _shows_own_reports(user: int, project: str) -> Q:
    """The projects where this person sees what they reported."""
    joined = Membership.objects.filter(user_id=user).values("project")
    return Q(**{f"{project}__in": joined}) | _is_open_to(user, project)


def _user_of(reader: Reader) -> int | None:
    return reader.user if isinstance(reader, Scope) else reader


def _in_scope(reader: Reader, project: str) -> Q:
    if isinstance(reader, Scope) and reader.projects is not None:
        return Q(**{f"{project}__in": (0, *reader.projects)})  # An empty list does not compile.
    return Q()


def reads_project(reader: Reader) -> Q:
    """A filter on projects: those whose items, plans and shared searches the reader may browse."""
    return Q(is_public=True) & _in_scope(reader, "pk") | has_role(reader, "pk")


def sees_project(reader: Reader) -> Q:
    """Also those in which the reader only reports."""
    if (user := _user_of(reader)) is None:
        return reads_project(reader)
    return (Q(is_public=True) | _shows_own_reports(user, "pk")) & _in_scope(reader, "pk")


def sees_item(reader: Reader, path: str = "") -> Q:
    """A filter on items or, with a path such as `item__`, on rows that belong to items."""
    published = Q(**{f"{path}project__is_public": True, f"{path}confidential": False})
    seen = published & _in_scope(reader, f"{path}project") | has_role(reader, f"{path}project")
    if (user := _user_of(reader)) is not None:
        own = Q(**{f"{path}reporter": user}) & _in_scope(reader, f"{path}project")
        seen |= own & _shows_own_reports(user, f"{path}project")
    return seen if is_cleared(reader) else seen & Q(**{f"{path}confidential": False})


def _reporter_sees() -> Q:
    """A filter on items: those that their reporter sees, however private they are."""
    return Q(project__open_to_reports=True) | Q(Exists(_reporters_role()))


def from_outside() -> Q:
    """A filter on items: those that their reporter reads, though not one of the team."""
    people = User.objects.able_to_sign_in().filter(pk=OuterRef("reporter"), is_superuser=False)
    role = _reporters_role()
    has_none = Q(Exists(people), ~Exists(role), project__open_to_reports=True)
    return Q(Exists(role.filter(role=Role.REPORTER))) | has_none


def _reporters_role() -> QuerySet[Membership]:
    return Membership.objects.filter(project=OuterRef("project"), user=OuterRef("reporter"))


def is_cleared(reader: Reader) -> bool:
    """Whether it sees the confidential items of the projects where it has a role."""
    return not isinstance(reader, Scope) or reader.sees_confidential


def visible_projects(actor: Actor) -> QuerySet[Project]:
    return Project.objects.filter(sees_project(reader(actor)))


def visible_items(actor: Actor) -> ItemQuerySet:
    return Item.objects.filter(sees_item(reader(actor)))


def visible_labels(actor: Actor) -> QuerySet[Label]:
    return Label.objects.filter(sees_label(reader(actor)))


def sees_label(reader: Reader) -> Q:
    """Members see all of a project's, and others those on an item that they see."""
    uses = Item.labels.through.objects.filter(sees_item(reader, "item__"), label=OuterRef("pk"))
    # The project comes first, or every use of a hidden project's label would be read.
    seen = Q(project__in=Project.objects.filter(sees_project(reader)))
    return seen & (has_role(reader, "project") | Q(Exists(uses)))


def visible_milestones(actor: Actor) -> QuerySet[Milestone]:
    return Milestone.objects.filter(sees_milestone(reader(actor)))


def sees_milestone(reader: Reader) -> Q:
    """As for labels, and also those that a member has published in a public project."""
    uses = Item.objects.filter(sees_item(reader), milestone=OuterRef("pk"))
    published = Q(is_published=True, project__is_public=True)
    seen = Q(project__in=Project.objects.filter(sees_project(reader)))
    return seen & (published | has_role(reader, "project") | Q(Exists(uses)))


def visible_searches(viewer: Viewer) -> QuerySet[SavedSearch]:
    return SavedSearch.objects.filter(sees_search(reader(viewer), viewer.pk))


def sees_search(reader: Reader, user: int | None) -> Q:
    shared = Q(project__in=Project.objects.filter(reads_project(reader)))
    return shared if isinstance(reader, Scope) else shared | Q(owner_id=user, project=None)


def visible_code(actor: Actor) -> QuerySet[CodeLink]:
    """Commits and pull requests, whichever items they name. Filter by those too."""
    return CodeLink.objects.filter(sees_code(reader(actor)))


def sees_code(reader: Reader) -> Q:
    return Q(repository__is_public=True) | has_role(reader, "repository__project")


def who_sees_what(asked: Collection[tuple[int, int]]) -> set[tuple[int, int]]:
    """Of these pairs of a user's id and an item's, those in which the user sees the item."""
    items = Item.objects.filter(pk__in={pk for _, pk in asked})
    seen = {*items.filter(_reporter_sees()).values_list("reporter", "pk")} & {*asked}
    # But for reporters, the same people see all items of one project and confidentiality.
    kinds = {row[0]: row[1:] for row in items.values_list("pk", "project", "confidential")}
    for alike in map_reduce(asked, lambda pair: kinds[pair[1]]).values():
        people = User.objects.filter(pk__in={user for user, _ in alike})
        readers = {*people.filter(_reads_item(alike[0][1])).values_list("pk", flat=True)}
        seen |= {(user, pk) for user, pk in alike if user in readers}
    return seen


def _reads_item(item_id: int) -> Q:
    """A filter on people: those who see the item, whoever reported it."""
    item = Item.objects.filter(pk=item_id)
    team = Membership.objects.filter(project__in=item.values("project"), role__gte=Role.VIEWER)
    is_published = Exists(item.filter(project__is_public=True, confidential=False))
    return Q(is_superuser=True) | Q(is_published) | Q(pk__in=team.values("user"))


def shut_out_of(project: Project) -> Q:
    """A filter on people: those who cannot see what only the project's members can.

    Someone who came with an import has no role anywhere, and only stands for a name.
    """
    roles = Membership.objects.filter(user=OuterRef("pk"))
    is_someone = ~WITHOUT_LOGIN | Q(Exists(roles))
    is_of_team = Exists(roles.filter(project=project, role__gte=Role.VIEWER))
    return is_someone & Q(is_superuser=False) & Q(~is_of_team)


def named_on_items(who: Reader, projects: Collection[int]) -> Q:
    """A filter on people: whoever is named on an item that the reader sees in these projects."""
    return Q(
        naming(Item, "owner", "project", projects, sees_item(who)),
        naming(Item, "reporter", "project", projects, sees_item(who)),
        naming(Item, "closer", "project", projects, sees_item(who)),
        naming(Comment, "author", "item__project", projects, sees_item(who, "item__")),
        _connector=Q.OR,
    )


def takes_part(who: Reader, projects: Collection[int]) -> Q:
    """A filter on people: the reader's teammates, and whoever is on an item that they see."""
    teammates = naming(Membership, "user", "project", projects, has_role(who, "project"))
    return teammates | named_on_items(who, projects)


# Doing


def projects_with_role(actor: Actor, at_least: Role) -> QuerySet[Project]:
    return Project.objects.filter(has_role(reader(actor), "pk", at_least))


def may(actor: Actor, project: Project, role: Role) -> bool:
    return reader(actor) is None or _allowed(actor, role).contains(project)


def _allowed(actor: Actor, role: Role) -> QuerySet[Project]:
    """To ask for the viewer role is only to ask that the project be seen, in whatever way."""
    return visible_projects(actor) if role == Role.VIEWER else projects_with_role(actor, role)


def require(actor: Actor, project: Project, role: Role) -> None:
    require_everywhere(actor, [project], role)


def require_everywhere(actor: Actor, projects: Collection[Project], role: Role) -> None:
    if reader(actor) is None:
        return
    pks = {project.pk for project in projects}
    if _allowed(actor, role).filter(pk__in=pks).count() < len(pks):
        raise PermissionDenied(f"You need the {role.label.lower()} role in this project.")


def require_superuser(actor: Actor) -> None:
    if reader(actor) is not None:
        raise PermissionDenied("Only an administrator of this Flyswat can do that.")


def role_to_delete(actor: Actor, author_id: int | None, own: Role = Role.REPORTER) -> Role:
    """People delete what they added if they have the role `own`, and admins delete anything."""
    return own if actor and actor.pk == author_id else Role.ADMIN


def may_reword(actor: Actor, comment: Comment) -> bool:
    return actor is None or actor.is_superuser or actor.pk == comment.author_id


def possible_closers(project: Project) -> QuerySet[User]:
    """Those in whose name a push or a merge may close the project's items."""
    roles = project.memberships.filter(role__gte=Role.MEMBER)
    return User.objects.filter(pk__in=roles.values("user"), is_active=True)


def possible_owners(
    actor: Actor, projects: Collection[Project], *, any_imported: bool = False
) -> QuerySet[User]:
    """The actor, the members of all these projects, and the people who came with their items.

    `any_imported` leaves it to the caller to tell which of those take part, which is slow in SQL.
    """
    pks = [project.pk for project in projects]
    roles = Membership.objects.filter(project__in=pks, role__gte=Role.VIEWER).values("user")
    in_all = roles.annotate(count=Count("pk")).filter(count=len(pks)).values("user")
    imported = WITHOUT_LOGIN if any_imported else WITHOUT_LOGIN & takes_part(reader(actor), pks)
    return User.objects.filter(
        Q(pk=actor and actor.pk) | Q(pk__in=in_all) | imported, is_active=True
    )


def may_assign(actor: Actor, projects: Collection[Project], username: str) -> bool:
    people = User.objects.filter(username=username, is_active=True)
    if reader(actor) is None:
        return people.exists()
    found = (people & possible_owners(actor, projects)).first()
    return found is not None and (
        found.can_sign_in
        or all(possible_owners(actor, [each]).contains(found) for each in projects)
    )


def undoable_edits(actor: Actor) -> QuerySet[BulkEdit]:
    if actor is None or actor.is_superuser:
        return BulkEdit.objects.all()
    return BulkEdit.objects.filter(actor_id=actor.pk or SIGNED_OUT)


def editable_searches(viewer: Viewer) -> QuerySet[SavedSearch]:
    return visible_searches(viewer).filter(edits_search(reader(viewer), viewer.pk))


def edits_search(reader: Reader, user: int | None) -> Q:
    """Among those that the reader sees."""
    joined, run = (
        Project.objects.filter(has_role(reader, "pk", role)) for role in (Role.MEMBER, Role.ADMIN)
    )
    return Q(owner_id=user) & (Q(project=None) | Q(project__in=joined)) | Q(project__in=run)

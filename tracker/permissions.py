"""Who may see and do what. Pages, the API, search and notifications all ask here.

An actor of None is the terminal, which like a superuser may do anything.
"""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import Combinable

from tracker.models import (
    BulkEdit,
    Comment,
    Item,
    Label,
    Membership,
    Project,
    Role,
    SavedSearch,
    User,
)
from tracker.models.items import ItemQuerySet, naming
from tracker.models.people import WITHOUT_PASSWORD, Viewer

Actor = Viewer | None
Reader = int | Combinable | None
"""Whose memberships limit a query: a user's id, an expression that gives one, or None for no limit.

Each rule takes one, so that the same rule serves for one person, for many, and in `tracker.sql`.
"""
SIGNED_OUT = 0  # No user has this id.


def reader(actor: Actor) -> Reader:
    return None if actor is None or actor.is_superuser else actor.pk or SIGNED_OUT


def person(actor: Actor) -> User | None:
    """Whom history names for what the actor does."""
    return actor if isinstance(actor, User) else None


# Seeing


def is_member(reader: Reader, project: str, role: Role = Role.VIEWER) -> Q:
    """A filter on rows whose column `project` names a project where the reader has this role."""
    if reader is None:
        return ~Q(pk__in=[])
    memberships = Membership.objects.filter(user_id=reader, role__gte=role)
    return Q(**{f"{project}__in": memberships.values("project")})


def sees_project(reader: Reader) -> Q:
    return Q(is_public=True) | is_member(reader, "pk")


def sees_item(reader: Reader, path: str = "") -> Q:
    """A filter on items or, with a path such as `item__`, on rows that belong to items."""
    published = Q(**{f"{path}project__is_public": True, f"{path}confidential": False})
    return published | is_member(reader, f"{path}project")


def visible_projects(actor: Actor) -> QuerySet[Project]:
    return Project.objects.filter(sees_project(reader(actor)))


def visible_items(actor: Actor) -> ItemQuerySet:
    return Item.objects.filter(sees_item(reader(actor)))


def visible_labels(actor: Actor) -> QuerySet[Label]:
    """Those on an item that the actor sees."""
    uses = Item.labels.through.objects.filter(sees_item(reader(actor), "item__"))
    return Label.objects.filter(Exists(uses.filter(label=OuterRef("pk"))))


def visible_searches(viewer: Viewer) -> QuerySet[SavedSearch]:
    shared = Q(project__in=visible_projects(viewer))
    return SavedSearch.objects.filter(shared | Q(owner_id=viewer.pk, project=None))


def who_sees(item_id: int) -> Q:
    """A filter on people."""
    seen = Item.objects.filter(sees_item(OuterRef(OuterRef("pk"))), pk=item_id)
    return Q(is_superuser=True) | Q(Exists(seen))


def named_on_items(actor: Actor, projects: Collection[int]) -> Q:
    """A filter on people: whoever is named on an item that the actor sees in these projects."""
    who = reader(actor)
    return Q(
        naming(Item, "owner", "project", projects, sees_item(who)),
        naming(Item, "reporter", "project", projects, sees_item(who)),
        naming(Item, "closer", "project", projects, sees_item(who)),
        naming(Comment, "author", "item__project", projects, sees_item(who, "item__")),
        _connector=Q.OR,
    )


def takes_part(actor: Actor, projects: Collection[Project]) -> Q:
    """A filter on people: members, and whoever is named on an item that the actor sees."""
    pks = [project.pk for project in projects]
    return naming(Membership, "user", "project", pks) | named_on_items(actor, pks)


# Doing


def projects_with_role(actor: Actor, at_least: Role) -> QuerySet[Project]:
    return Project.objects.filter(is_member(reader(actor), "pk", at_least))


def may(actor: Actor, project: Project, role: Role) -> bool:
    if reader(actor) is None or (role == Role.VIEWER and project.is_public):
        return True
    return projects_with_role(actor, role).contains(project)


def require(actor: Actor, project: Project, role: Role) -> None:
    require_everywhere(actor, [project], role)


def require_everywhere(actor: Actor, projects: Collection[Project], role: Role) -> None:
    if reader(actor) is None:
        return
    allowed = visible_projects(actor) if role == Role.VIEWER else projects_with_role(actor, role)
    pks = {project.pk for project in projects}
    if allowed.filter(pk__in=pks).count() < len(pks):
        raise PermissionDenied(f"You need the {role.label.lower()} role in this project.")


def require_superuser(actor: Actor) -> None:
    if reader(actor) is not None:
        raise PermissionDenied("Only an administrator of this Flyswat can do that.")


def editable_labels(actor: Actor) -> QuerySet[Label]:
    """Those of which the actor administers every project that uses them."""
    if reader(actor) is None:
        return Label.objects.all()
    uses = Item.labels.through.objects.filter(label=OuterRef("pk"))
    elsewhere = uses.exclude(is_member(reader(actor), "item__project", Role.ADMIN))
    return Label.objects.filter(Exists(uses), ~Exists(elsewhere))


def require_label(actor: Actor, label: Label) -> None:
    if not editable_labels(actor).contains(label):
        raise PermissionDenied(f"You need the admin role in every project that uses “{label}”.")


def role_to_delete(actor: Actor, author_id: int | None) -> Role:
    """Members delete what they added, and a project's admins anything."""
    return Role.MEMBER if actor and actor.pk == author_id else Role.ADMIN


def may_reword(actor: Actor, comment: Comment) -> bool:
    return reader(actor) in (None, comment.author_id)


def possible_owners(actor: Actor, projects: Collection[Project]) -> QuerySet[User]:
    """The actor, the members of all these projects, and the people who came with their items."""
    roles = Membership.objects.filter(project__in=projects).values("user")
    in_all = roles.annotate(count=Count("pk")).filter(count=len(projects)).values("user")
    imported = WITHOUT_PASSWORD & takes_part(actor, projects)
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
    who = reader(actor)
    return BulkEdit.objects.all() if who is None else BulkEdit.objects.filter(actor_id=who)


def editable_searches(viewer: Viewer) -> QuerySet[SavedSearch]:
    administered = Q(project__in=projects_with_role(viewer, Role.ADMIN))
    return visible_searches(viewer).filter(Q(owner_id=viewer.pk) | administered)

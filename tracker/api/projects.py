"""Projects, and the people in them."""

from functools import partial
from typing import Literal

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from tracker import account_permissions, actions, demo, permissions
from tracker.accounts import members
from tracker.api.replies import reply
from tracker.api.shapes import Body, Paging, listing, many, one, saved
from tracker.api.tokens import READERS, WRITERS, ApiRequest, TokenRequest
from tracker.fields import checks
from tracker.forms.projects import NewProjectForm, SettingsForm
from tracker.lookups import get_project_or_404
from tracker.models import Membership, Role, Type, User
from tracker.models import Project as Stored

router = Router(auth=WRITERS, tags=["Projects"])

RoleName = Literal["reporter", "viewer", "member", "admin"]


class Project(BaseModel):
    key: str
    name: str
    public: bool
    open_to_reports: bool = Field(description="Whether everyone signed in is a reporter here.")
    templates: dict[str, str] = Field(description="A new item's description, by type.")
    languages: list[str] = Field(description="ISO 639-1 codes. With none, search guesses.")


class NewProject(Body):
    key: str
    name: str
    public: bool = False
    open_to_reports: bool = False


class ProjectChanges(Body):
    name: str = ""
    public: bool = False
    open_to_reports: bool = False
    templates: dict[Literal["bug", "task", "feature"], str] = Field({}, description="By type.")
    languages: list[str] = []


class Person(BaseModel):
    username: str
    name: str


class Member(Person):
    role: RoleName


class NewRole(Body):
    role: RoleName


def _project(project: Stored) -> dict[str, object]:
    templates = {kind: text for kind in Type.values if (text := project.templates.get(kind))}
    return {
        "key": project.key,
        "name": project.name,
        "public": project.is_public,
        "open_to_reports": project.open_to_reports,
        "templates": templates,
        "languages": project.languages,
    }


def _person(user: User) -> dict[str, object]:
    return {"username": user.username, "name": user.get_full_name()}


def _member(membership: Membership) -> dict[str, object]:
    return _person(membership.user) | {"role": Role(membership.role).name.lower()}


@router.get("/projects", response=many("projects", Project), auth=READERS, summary="List projects")
def list_projects(request: ApiRequest, asked: Paging) -> HttpResponse:
    return listing("projects", permissions.visible_projects(request.auth), asked, _project)


@router.post("/projects", response=one(Project, 201), summary="Create a project")
def create_project(request: TokenRequest, body: NewProject) -> HttpResponse:
    """Only an administrator can, and becomes its admin."""
    form = partial(NewProjectForm, request.auth)
    return reply(_project(saved(form, body.given(), Stored(), public="is_public")), 201)


@router.get("/projects/{key}", response=one(Project), auth=READERS, summary="Read a project")
def read_project(request: ApiRequest, key: str) -> HttpResponse:
    return reply(_project(get_project_or_404(request.auth, key)))


@router.patch("/projects/{key}", response=one(Project), summary="Edit a project")
def edit_project(request: TokenRequest, key: str, body: ProjectChanges) -> HttpResponse:
    project = get_project_or_404(request.auth, key, Role.ADMIN)
    given = body.given() | {f"template_{kind}": text for kind, text in body.templates.items()}
    return reply(_project(saved(SettingsForm, given, project, public="is_public")))


@router.delete("/projects/{key}", response=one(Project), summary="Delete a project")
def delete_project(request: TokenRequest, key: str, confirm: str) -> HttpResponse:
    """With all its items, for good. Give its key again as confirm."""
    project = get_project_or_404(request.auth, key, Role.ADMIN)
    if confirm.upper() != project.key:
        raise ValidationError(f"confirm: Give {project.key} to delete this project.")
    if project.is_demo:
        demo.remove_demo()
    else:
        actions.delete_project(request.auth, project)
    return reply(_project(project))


@router.get("/projects/{key}/members", response=many("members", Member), summary="List members")
def list_members(request: TokenRequest, key: str, asked: Paging) -> HttpResponse:
    """Only its members can, even if the project is public."""
    project = get_project_or_404(request.auth, key)
    if not account_permissions.sees_members(request.auth, project):
        raise PermissionDenied("Only a project’s members can list them.")
    rows = project.memberships.select_related("user").order_by("user__username")
    return listing("members", rows, asked, _member)


@router.put("/projects/{key}/members/{username}", response=one(Member), summary="Give a role")
def give_role(request: TokenRequest, key: str, username: str, body: NewRole) -> HttpResponse:
    """Adds an account that can sign in to the project, or changes its role."""
    project = get_project_or_404(request.auth, key, Role.ADMIN)
    people = User.objects.able_to_sign_in()
    user = get_object_or_404(people, username=checks.line(username, "username"))
    members.set_role(request.auth, project, user, Role[body.role.upper()])
    return reply(_person(user) | {"role": body.role})


@router.delete(
    "/projects/{key}/members/{username}", response=one(Member), summary="Remove a member"
)
def remove_member(request: TokenRequest, key: str, username: str) -> HttpResponse:
    """Anyone may remove themselves."""
    role = Role.VIEWER if username == request.auth.username else Role.ADMIN
    project = get_project_or_404(request.auth, key, role)
    named = checks.line(username, "username")
    membership = get_object_or_404(project.memberships, user__username=named)
    members.set_role(request.auth, project, membership.user, None)
    return reply(_member(membership))


@router.get("/people", response=many("people", Person), summary="List people")
def list_people(request: TokenRequest, asked: Paging) -> HttpResponse:
    """Your teammates. An administrator gets everyone who can sign in."""
    people = account_permissions.visible_people(request.auth)["active"].order_by("username")
    return listing("people", people, asked, _person)


@router.get("/me", response=one(Person), summary="Say whose token this is")
def me(request: TokenRequest) -> HttpResponse:
    return reply(_person(request.auth))

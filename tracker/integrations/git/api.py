"""Repositories, and an item's commits and pull requests, in the API."""

from datetime import datetime
from functools import partial

from django.http import HttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from tracker import models, permissions
from tracker.api.replies import reply
from tracker.api.shapes import Body, Paging, listing, many, one, saved
from tracker.api.tokens import READERS, WRITERS, ApiRequest, TokenRequest
from tracker.fields.kinds import timestamp
from tracker.integrations.git.forms import RepositoryForm
from tracker.lookups import get_item_or_404, get_project_or_404, get_repository_or_404
from tracker.models import Role

router = Router(auth=WRITERS, tags=["Git"])


class RepositoryChanges(Body):
    url: str = ""
    public: bool = Field(False, description="Whether its events are shown to more than members.")


class NewRepository(RepositoryChanges):
    url: str


class Repository(BaseModel):
    id: int
    url: str
    public: bool
    hook_url: str
    secret: str = Field("", description="Only in the reply that adds it.")


class CodeLink(BaseModel):
    repository: str
    number: int | None = Field(description="Of a pull request. Null for a commit.")
    sha: str | None
    title: str
    url: str
    author: str
    state: str = Field(description="pushed, draft, open, closed or merged.")
    closed_item: bool
    created: datetime


def _described(request: TokenRequest, each: models.Repository) -> dict[str, object]:
    hook_url = request.build_absolute_uri(each.hook_path)
    return {"id": each.pk, "url": each.url, "public": each.is_public, "hook_url": hook_url}


def _link(each: models.CodeLink) -> dict[str, object]:
    return {name: getattr(each, name) for name in ("title", "url", "author", "state")} | {
        "repository": str(each.repository),
        "number": each.number or None,
        "sha": each.sha or None,
        "closed_item": each.closing_id is not None,
        "created": timestamp(each.created),
    }


@router.get(
    "/projects/{key}/repositories",
    response=many("repositories", Repository),
    summary="List repositories",
)
def list_repositories(request: TokenRequest, key: str, asked: Paging) -> HttpResponse:
    rows = get_project_or_404(request.auth, key, Role.ADMIN).repositories.all()
    return listing("repositories", rows, asked, partial(_described, request))


@router.post(
    "/projects/{key}/repositories", response=one(Repository, 201), summary="Add a repository"
)
def add_repository(request: TokenRequest, key: str, body: NewRepository) -> HttpResponse:
    """Paste its hook_url and secret into the forge."""
    new = models.Repository(project=get_project_or_404(request.auth, key, Role.ADMIN))
    saved(RepositoryForm, body.given(), new, public="is_public")
    return reply(_described(request, new) | {"secret": new.secret}, 201)


@router.patch(
    "/projects/{key}/repositories/{int:id}", response=one(Repository), summary="Edit a repository"
)
def edit_repository(
    request: TokenRequest, key: str, id: int, body: RepositoryChanges
) -> HttpResponse:
    stored = saved(
        RepositoryForm,
        body.given(),
        get_repository_or_404(request.auth, key, id),
        public="is_public",
    )
    return reply(_described(request, stored))


@router.delete(
    "/projects/{key}/repositories/{int:id}", response=one(Repository), summary="Remove a repository"
)
def delete_repository(request: TokenRequest, key: str, id: int) -> HttpResponse:
    """Its commits and pull requests leave the items' timelines."""
    was = _described(request, stored := get_repository_or_404(request.auth, key, id))
    stored.delete()
    return reply(was)


@router.get(
    "/items/{key}/code",
    response=many("code", CodeLink),
    auth=READERS,
    summary="List commits and pull requests",
)
def list_code(request: ApiRequest, key: str, asked: Paging) -> HttpResponse:
    links = permissions.visible_code(request.auth).filter(item=get_item_or_404(request.auth, key))
    return listing("code", links.select_related("repository").order_by("pk"), asked, _link)

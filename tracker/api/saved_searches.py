"""Saved searches."""

from functools import partial
from typing import Literal

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from tracker import models, permissions
from tracker.api.replies import reply
from tracker.api.shapes import Body, Paging, listing, many, one, saved
from tracker.api.tokens import READERS, WRITERS, ApiRequest, TokenRequest
from tracker.forms.searches import SavedSearchForm
from tracker.models.people import Viewer

View = Literal["list", "board", "insights"]

router = Router(auth=WRITERS, tags=["Saved searches"])


class SavedSearch(BaseModel):
    id: int
    name: str
    query: str
    view: View = Field(description="How it opens.")
    project: str | None = Field(description="Whose members see it. Null for only its owner.")
    alerts: bool = Field(description="Whether you are told of new matches.")


class SearchChanges(Body):
    name: str = ""
    query: str = ""
    view: View = "list"
    project: str | None = None
    alerts: bool = False


class NewSearch(SearchChanges):
    name: str
    query: str


def _described(viewer: Viewer, search: models.SavedSearch) -> dict[str, object]:
    return {"id": search.pk, "name": search.name, "query": search.query, "view": search.view} | {
        "project": search.project and search.project.key,
        "alerts": search.alerts and search.owner_id == viewer.pk,
    }


def _save(request: TokenRequest, body: Body, search: models.SavedSearch) -> dict[str, object]:
    given = body.given()
    is_private = not given.get("project", search.project)
    if is_private and isinstance(permissions.reader(request.auth), permissions.Scope):
        raise PermissionDenied(
            "A token for some projects can only share a search with one of them."
        )
    return _described(request.auth, saved(partial(SavedSearchForm, request.auth), given, search))


@router.get("", response=many("searches", SavedSearch), auth=READERS, summary="List saved searches")
def list_searches(request: ApiRequest, asked: Paging) -> HttpResponse:
    rows = permissions.visible_searches(request.auth).select_related("project").order_by("pk")
    return listing("searches", rows.defer("matched"), asked, partial(_described, request.auth))


@router.post("", response=one(SavedSearch, 201), summary="Save a search")
def create_search(request: TokenRequest, body: NewSearch) -> HttpResponse:
    # The owner as stored, since an alert looks at more than a token may.
    return reply(_save(request, body, models.SavedSearch(owner_id=request.auth.pk)), 201)


@router.patch("/{int:id}", response=one(SavedSearch), summary="Edit a saved search")
def edit_search(request: TokenRequest, id: int, body: SearchChanges) -> HttpResponse:
    search = get_object_or_404(permissions.editable_searches(request.auth), pk=id)
    return reply(_save(request, body, search))


@router.delete("/{int:id}", response=one(SavedSearch), summary="Delete a saved search")
def delete_search(request: TokenRequest, id: int) -> HttpResponse:
    search = get_object_or_404(permissions.editable_searches(request.auth), pk=id)
    was = _described(request.auth, search)
    search.delete()
    return reply(was)

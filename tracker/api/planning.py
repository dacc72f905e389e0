"""Milestones, labels and custom fields."""

from datetime import date
from functools import partial
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from tracker import actions, models, permissions
from tracker.api.replies import reply
from tracker.api.shapes import Body, Paging, listing, many, one, saved
from tracker.api.tokens import READERS, WRITERS, ApiRequest, TokenRequest
from tracker.fields import checks, custom
from tracker.forms.milestones import MilestoneForm
from tracker.lookups import get_project_or_404, get_writable_milestone
from tracker.models import Colour, Role
from tracker.search_index.tallies import Tallies

router = Router(auth=WRITERS, tags=["Planning"])

Kind = models.CustomField.Kind


class Milestone(BaseModel):
    id: int
    name: str
    due: date | None
    closed: bool


class NewMilestone(Body):
    name: str
    due: str | None = Field(None, description="A date such as 2030-06-30.")


class MilestoneChanges(NewMilestone):
    name: str = ""
    closed: bool = Field(False, description="Its open items stay in it.")


class Label(BaseModel):
    id: int
    name: str
    colour: str = Field(description=f"Empty, or one of {', '.join(Colour.values)}.")
    description: str


class LabelChanges(Body):
    name: str = ""
    colour: str = ""
    description: str = ""
    merge: bool = Field(False, description="Whether a name that is taken merges the two labels.")


class FieldChanges(Body):
    name: str = ""
    choices: list[str] = Field([], description="One that an item has stays in the list.")
    facet: bool = Field(False, description="Whether the sidebar shows its choices.")


class NewField(FieldChanges):
    name: str
    kind: str = Field(Kind.CHOICE.value, description=f"One of {', '.join(Kind.values)}.")


class CustomField(BaseModel):
    name: str
    kind: str
    choices: list[str]
    facet: bool


def _milestone(each: models.Milestone) -> dict[str, object]:
    return {"id": each.pk, "name": each.name, "due": each.due, "closed": each.is_closed}


def _label(each: models.Label) -> dict[str, object]:
    return {
        "id": each.pk,
        "name": each.name,
        "colour": each.colour,
        "description": each.description,
    }


def _field(each: models.CustomField) -> dict[str, object]:
    return {"name": each.name, "kind": each.kind, "choices": each.choices, "facet": each.is_facet}


@router.get(
    "/projects/{key}/milestones",
    response=many("milestones", Milestone),
    auth=READERS,
    summary="List milestones",
)
def list_milestones(request: ApiRequest, key: str, asked: Paging) -> HttpResponse:
    rows = get_project_or_404(request.auth, key).milestones.order_by("pk")
    return listing("milestones", rows, asked, _milestone)


@router.post("/projects/{key}/milestones", response=one(Milestone, 201), summary="Add a milestone")
def create_milestone(request: TokenRequest, key: str, body: NewMilestone) -> HttpResponse:
    given = body.given() | {"project": get_project_or_404(request.auth, key, Role.MEMBER).key}
    made = saved(partial(MilestoneForm, request.auth), given, models.Milestone())
    return reply(_milestone(made), 201)


@router.patch("/milestones/{int:id}", response=one(Milestone), summary="Edit a milestone")
def edit_milestone(request: TokenRequest, id: int, body: MilestoneChanges) -> HttpResponse:
    milestone, given = get_writable_milestone(request.auth, id), body.given()
    with transaction.atomic():
        saved(partial(MilestoneForm, request.auth), given, milestone)
        if "closed" in given:
            turn = actions.close_milestone if body.closed else actions.reopen_milestone
            turn(request.auth, milestone)
    return reply(_milestone(milestone))


@router.delete("/milestones/{int:id}", response=one(Milestone), summary="Delete a milestone")
def delete_milestone(request: TokenRequest, id: int) -> HttpResponse:
    was = _milestone(milestone := get_writable_milestone(request.auth, id))
    actions.delete_milestone(request.auth, milestone)
    return reply(was)


@router.get("/labels", response=many("labels", Label), auth=READERS, summary="List labels")
def list_labels(request: ApiRequest, asked: Paging) -> HttpResponse:
    """Those on the items that you see. Putting a new name on an item makes one."""
    names = sorted(Tallies(request.auth).labels())
    wanted = names[asked.offset : asked.offset + asked.limit]
    page = sorted(models.Label.objects.filter(name__in=wanted), key=str)
    return reply({"total": len(names), "labels": [*map(_label, page)]})


@router.patch("/labels/{int:id}", response=one(Label), summary="Edit a label")
def edit_label(request: TokenRequest, id: int, body: LabelChanges) -> HttpResponse:
    """You need the admin role in every project that uses it."""
    label = get_object_or_404(permissions.visible_labels(request.auth), pk=id)
    given = {name: checks.text(v, name) for name, v in body.given().items() if name != "merge"}
    return reply(_label(actions.edit_label(request.auth, label, merge=body.merge, **given)))


@router.delete("/labels/{int:id}", response=one(Label), summary="Delete a label")
def delete_label(request: TokenRequest, id: int) -> HttpResponse:
    was = _label(label := get_object_or_404(permissions.visible_labels(request.auth), pk=id))
    actions.delete_label(request.auth, label)
    return reply(was)


@router.get("/projects/{key}/fields", response=many("fields", CustomField), summary="List fields")
def list_fields(request: TokenRequest, key: str, asked: Paging) -> HttpResponse:
    """For members, since a choice may have come from a confidential item."""
    project = get_project_or_404(request.auth, key, Role.MEMBER)
    return listing("fields", project.custom_fields.all(), asked, _field)


@router.post("/projects/{key}/fields", response=one(CustomField, 201), summary="Define a field")
def define_field(request: TokenRequest, key: str, body: NewField) -> HttpResponse:
    project = get_project_or_404(request.auth, key, Role.ADMIN)
    field = actions.define_field(
        request.auth, project, body.name, body.kind, choices=body.choices, is_facet=body.facet
    )
    return reply(_field(field), 201)


@router.patch("/projects/{key}/fields/{name}", response=one(CustomField), summary="Edit a field")
def edit_field(request: TokenRequest, key: str, name: str, body: FieldChanges) -> HttpResponse:
    field = _stored_field(request, key, name)
    new: dict[str, Any] = _field(field) | body.given()
    actions.edit_field(
        request.auth, field, new["name"], choices=new["choices"], is_facet=new["facet"]
    )
    return reply(_field(field))


@router.delete("/projects/{key}/fields/{name}", response=one(CustomField), summary="Delete a field")
def delete_field(request: TokenRequest, key: str, name: str) -> HttpResponse:
    """Each item that loses a value has that in its history."""
    actions.delete_field(request.auth, field := _stored_field(request, key, name))
    return reply(_field(field))


def _stored_field(request: TokenRequest, key: str, name: str) -> models.CustomField:
    project = get_project_or_404(request.auth, key, Role.ADMIN)
    return get_object_or_404(project.custom_fields, name=custom.field_name(name))

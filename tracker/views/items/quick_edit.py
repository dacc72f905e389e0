"""One field of one item or a few: the options for a picker, and saving the one chosen."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render

from tracker import actions, limits, permissions
from tracker.lookups import NOT_FOUND
from tracker.models import Item, Project, Role, User
from tracker.views.items.options import OFFERS, Question, shared_values
from tracker.views.pages import without_nul
from tracker.views.replies import SignedInRequest, plain_text, refusal, shows_and_takes_a_form


@login_required
@shows_and_takes_a_form
def quick_edit(request: SignedInRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else request.GET
    items = _items(request.user, data.getlist("item"))
    field = data.get("field", "")
    if field not in OFFERS:
        return plain_text(f"The field must be one of: {', '.join(OFFERS)}.", 400)
    try:
        projects = _projects(request.user, items, data.getlist("project"))
        if request.method == "POST":
            return _save(request.user, items, field, data)
    except ValidationError as error:
        return refusal(error)
    except PermissionDenied as error:
        return plain_text(str(error), 403)
    # A form, which has no stored items, says itself what it holds.
    current = shared_values(items, field) or list(map(without_nul, data.getlist("current")))
    text = without_nul(data.get("find", "")).strip()[: limits.NAME_LENGTH]
    options = OFFERS[field](Question(request.user, projects, items, current, text))
    context = {"field": field, "options": list(options), "current": current}
    return render(request, "items/picker_options.html", context)


def _items(viewer: User, keys: list[str]) -> list[Item]:
    items = list(permissions.visible_items(viewer).with_keys(keys).as_links())
    if len(items) < len({key.upper() for key in keys}):
        raise Http404(NOT_FOUND)
    return items


def _projects(viewer: User, items: list[Item], keys: list[str]) -> list[Project]:
    named = permissions.visible_projects(viewer).filter(key__in=map(without_nul, keys))
    projects = list({item.project for item in items} or named)
    if not projects:
        raise Http404(NOT_FOUND)
    for project in projects:
        permissions.require(viewer, project, Role.MEMBER)
    return projects


def _save(actor: User, items: list[Item], field: str, data: QueryDict) -> HttpResponse:
    if not items or "value" not in data:
        raise ValidationError("Name an item and a value.")
    value: object = data["value"]
    headers = {"HX-Trigger": "items-changed"}
    if field == "duplicate_of" and len(items) > 1:
        raise ValidationError("Close duplicates one at a time.")
    if field == "labels":
        field, value = "remove_labels" if "remove" in data else "add_labels", [value]
    elif field == "estimate":
        value = forms.FloatField(required=False).clean(value)
    # Even for one item, so that a slip of the finger can be undone.
    edit = actions.bulk_edit(actor, [item.pk for item in items], **{field: value})
    if edit.changed:
        headers["Undo-Location"] = edit.get_absolute_url()
    return HttpResponse(status=204, headers=headers)

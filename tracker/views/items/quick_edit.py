"""One field of one item or a few: the options for a picker, and saving the one chosen."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render

from tracker import actions, fields, permissions
from tracker.fields import DETAILS, PICKED
from tracker.fields.base import Field
from tracker.fields.relations import Labels
from tracker.lookups import NOT_FOUND
from tracker.models import Item, Project, Role, User
from tracker.views.items.options import Picking, options_for
from tracker.views.requests import SignedInRequest, lookup_text, shows_and_takes_a_form
from tracker.views.responses import plain_text, refusal


@login_required
@shows_and_takes_a_form
def quick_edit(request: SignedInRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else request.GET
    items = _items(request.user, data.getlist("item"))
    field = PICKED.get(data.get("field", ""))
    if field is None:
        return plain_text(f"The field must be one of: {', '.join(PICKED)}.", 400)
    try:
        projects = _projects(request.user, items, data.getlist("project"))
        if request.method == "POST":
            return _save(request.user, items, field, data)
    except ValidationError as error:
        return refusal(error)
    except PermissionDenied as error:
        return plain_text(str(error), 403)
    # A form, which has no stored items, says itself what it holds.
    current = _shared_values(items, field) or [
        *filter(None, map(lookup_text, data.getlist("current")))
    ]
    picking = Picking(request.user, projects, items, current, lookup_text(data.get("find", "")))
    context = {"field": field, "options": options_for(field, picking), "current": current}
    return render(request, "items/picker_options.html", context)


def _items(viewer: User, keys: list[str]) -> list[Item]:
    items = list(permissions.visible_items(viewer).with_keys(keys).as_links())
    if len(items) < len({key.upper() for key in keys}):
        raise Http404(NOT_FOUND)
    return items


def _projects(viewer: User, items: list[Item], keys: list[str]) -> list[Project]:
    named = permissions.visible_projects(viewer).filter(key__in=map(lookup_text, keys))
    projects = list({item.project for item in items} or named)
    if not projects:
        raise Http404(NOT_FOUND)
    permissions.require_everywhere(viewer, projects, Role.MEMBER)
    return projects


def _shared_values(items: list[Item], field: Field) -> list[str]:
    """The values that all of the items have, as a picker spells them."""
    if not items or field.name not in DETAILS:
        return []
    found = fields.read((item.pk for item in items), [field]).values()
    spelt = [
        {*each[field.name]} if isinstance(field, Labels) else {field.as_text(each[field.name])}
        for each in found
    ]
    return sorted(set.intersection(*spelt))


def _save(actor: User, items: list[Item], field: Field, data: QueryDict) -> HttpResponse:
    """Replies with a sentence that says what was done."""
    if not items or "value" not in data:
        raise ValidationError("Name an item and a value.")
    value = field.form_field().clean(data["value"])
    if isinstance(field, Labels):
        old, new = (value, ()) if "remove" in data else ((), value)
        wish = {name: some for name, some in field.edit(old, new).items() if some}
        outcome = field.sentence(old, new, ", ".join).unescape()
    else:
        wish, outcome = {field.name: value}, field.outcome(field.check(value))
    # Even for one item, so that a slip of the finger can be undone.
    edit = actions.bulk_edit(actor, [item.pk for item in items], **wish)
    subject = f"{len(items):,} items" if items[1:] else items[0].key
    response = plain_text(f"{subject}: {outcome}.")
    if edit.changed:
        response["Undo-Location"] = edit.get_absolute_url()
    return response

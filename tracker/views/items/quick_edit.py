"""One field of one item or a few: the options for a picker, and saving the one chosen.

A post has a `value`, or in `find` the text that was typed, which must stand for one option.
"""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.text import get_text_list

from tracker import actions, fields, permissions
from tracker.fields import LINKS, PICKED
from tracker.fields.base import Field
from tracker.fields.kinds import Several
from tracker.lookups import NOT_FOUND
from tracker.models import CustomField, Item, Project, Role, User
from tracker.views.items.options import Option, Picking, meant, options_for, rivals
from tracker.views.requests import SignedInRequest, lookup_text, shows_and_takes_a_form
from tracker.views.responses import plain_text, refusal

RIVALS_NAMED = 4


@login_required
@shows_and_takes_a_form
def quick_edit(request: SignedInRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else request.GET
    items = _items(request.user, data.getlist("item"))
    try:
        projects = _projects(request.user, items, data.getlist("project"))
        offered = PICKED | fields.custom_in(projects)
        name = data.get("field", "")
        if (field := offered.get(name) or offered.get(_present_name(name, projects))) is None:
            raise ValidationError(f"The field must be one of: {', '.join(offered)}.")
        text = lookup_text(data.get("find", ""))
        if request.method == "POST" and "find" not in data:
            return _save(request.user, items, field, data.get("value"), data)
        # A form, which has no stored items, says itself what it holds.
        given = [*filter(None, map(lookup_text, data.getlist("current")))]
        current = _shared_values(request.user, items, field) or given
        options = options_for(field, Picking(request.user, projects, items, current, text))
        chosen = meant(options, text, field)
        if request.method == "POST":
            if not chosen:
                raise ValidationError(_doubt(field, options, text))
            return _save(request.user, items, field, chosen.value, data)
    except ValidationError as error:
        return refusal(error)
    except PermissionDenied as error:
        return plain_text(str(error), 403)
    context = {"field": field, "options": options, "current": current, "chosen": chosen}
    return render(request, "items/picker_options.html", context)


def _doubt(field: Field, options: list[Option], text: str) -> str:
    if not text:
        return f"Type the {field.noun}, or choose with the arrow keys."
    if not options:
        return f"Nothing matches “{text}”."
    if field.name in LINKS:
        return f"“{text}” is no key. Choose among its matches with the arrow keys."
    likely = [each for each in options if each.is_exact] or rivals(options, text)
    names = [f"a new “{each.label}”" if each.is_new else each.label for each in likely]
    more = ["another"] if names[RIVALS_NAMED:] else []
    return f"“{text}” could be {get_text_list([*names[:RIVALS_NAMED], *more])}."


def _present_name(name: str, projects: list[Project]) -> str:
    """A saved board may go by a field's former name."""
    found = CustomField.called(name.removeprefix("fields."), Q(project__in=projects))
    return f"fields.{found[0].name}" if found else ""


def _items(viewer: User, keys: list[str]) -> list[Item]:
    items = permissions.visible_items(viewer).as_links().by_key(keys)
    if any(key.upper() not in items for key in keys):
        raise Http404(NOT_FOUND)
    return list(dict.fromkeys(items.values()))


def _projects(viewer: User, items: list[Item], keys: list[str]) -> list[Project]:
    named = permissions.visible_projects(viewer).filter(key__in=map(lookup_text, keys))
    projects = list({item.project for item in items} or named)
    if not projects:
        raise Http404(NOT_FOUND)
    permissions.require_everywhere(viewer, projects, Role.MEMBER)
    return projects


def _shared_values(viewer: User, items: list[Item], field: Field) -> list[str]:
    """The values that all of the items have, as a picker spells them."""
    if not items or field.name == "duplicate_of":
        return []
    found = fields.read_as(viewer, (item.pk for item in items), [field]).values()
    spelt = [
        {*each[field.name]} if field.takes_several else {field.as_text(each[field.name])}
        for each in found
    ]
    return sorted(set.intersection(*spelt))


def _save(
    actor: User, items: list[Item], field: Field, text: str | None, data: QueryDict
) -> HttpResponse:
    """Replies with a sentence that says what was done."""
    if not items or text is None:
        raise ValidationError("Name an item and a value.")
    value = field.form_field().clean(text)
    if isinstance(field, Several):
        # A card that is dragged gives up its old column's value.
        replaced = field.form_field().clean(data.get("instead_of", ""))
        old, new = (value, ()) if "remove" in data else (replaced, value)
        wish = field.edit(old, new)
        outcome = field.sentence(old, new, ", ".join).unescape()
    else:
        wish, outcome = {field.name: value}, field.outcome(field.check(value))
    # Even for one item, so that a slip of the finger can be undone.
    edit = actions.bulk_edit(actor, [item.pk for item in items], **wish)
    subject = f"{len(items):,} items" if items[1:] else items[0].key
    if unassigned := edit.unassigned:
        outcome += (
            f". {f'{unassigned:,}' if items[1:] else 'It'} lost an owner who can no longer see it"
        )
    if not edit.changed:
        return plain_text(f"{subject}: no change was needed.")
    response = plain_text(f"{subject}: {outcome}.")
    response["Undo-Location"] = edit.get_absolute_url()
    return response

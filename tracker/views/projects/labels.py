"""The list of labels, and the form that renames, merges, colours and describes one."""

from collections.abc import Set

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from search.query.printer import quote
from tracker import actions, limits, permissions
from tracker.actions.labels import namesake_of
from tracker.models import Colour, Label, Project, Role
from tracker.models.people import Viewer
from tracker.search_index.tallies import Tallies, commonest_first
from tracker.views import badges
from tracker.views.items.forms import ActionForm
from tracker.views.jinja import url
from tracker.views.requests import Request, SignedInRequest, containing, page_of, parameter, posted
from tracker.views.responses import form_page


class LabelForm(ActionForm):
    name = forms.CharField(
        max_length=limits.NAME_LENGTH, help_text="To merge it into another label, give that name."
    )
    colour = forms.ChoiceField(choices=[("", "Automatic"), *Colour.choices], required=False)
    description = forms.CharField(
        max_length=limits.NAME_LENGTH,
        required=False,
        help_text="Shown on pointing at the label, in any project.",
    )


def labels(request: Request) -> HttpResponse:
    typed, project = parameter(request, "q"), parameter(request, "project").upper()
    uses = Tallies(request.user, [project] if project else None).labels()
    named = containing(Label.objects.all(), typed, "name", "description")
    names = uses.keys() & named.values_list("name", flat=True) if typed else uses
    page = page_of(request, commonest_first(uses, names))
    stored = Label.objects.in_bulk(page, field_name="name")
    badges.refresh_label_styles()
    context = {
        "page": page,
        "labels": [stored[name] for name in page if name in stored],
        "uses": uses,
        "typed": typed,
        "project": project,
        "editable": _editable(request.user, stored.keys()),
        "quote": quote,
    }
    return render(request, "projects/labels.html", context)


def _editable(viewer: Viewer, names: Set[str]) -> Set[str]:
    """As `permissions.editable_labels` has it, which would read every use of each."""
    if viewer.is_superuser:
        return names
    if not (own := permissions.projects_with_role(viewer, Role.ADMIN)).exists():
        return set()
    others = Project.objects.exclude(pk__in=own).values_list("key", flat=True)
    return names - Tallies(permissions.overseer(), list(others)).labels().keys()


@login_required
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    label = get_object_or_404(permissions.visible_labels(request.user), pk=pk)
    permissions.require_label(request.user, label)
    form = LabelForm(posted(request), initial=vars(label))
    other = namesake_of(request.user, label, form.cleaned_data["name"]) if form.is_valid() else None
    is_confirmed = other is not None and request.POST.get("merge_into") == other.name
    if form.is_valid() and (is_confirmed or not other):
        try:
            kept = actions.edit_label(request.user, label, merge=is_confirmed, **form.cleaned_data)
        except ValidationError as error:
            form.refuse(error)
        else:
            messages.success(request, f"“{kept}” has been saved.")
            return redirect(url("labels", q=kept.name))
    return form_page(request, "projects/label.html", form, label=label, other=other)

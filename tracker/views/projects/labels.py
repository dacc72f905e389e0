"""The list of labels, and the form that renames, merges, colours and describes one."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from search.query.printer import quote
from tracker import actions, limits, permissions
from tracker.actions.labels import namesake_of
from tracker.models import Colour, Label
from tracker.views import badges
from tracker.views.items.forms import ActionForm
from tracker.views.jinja import url
from tracker.views.requests import SignedInRequest, containing, page_of, parameter, posted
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


def labels(request: HttpRequest) -> HttpResponse:
    typed, project = parameter(request, "q"), parameter(request, "project").upper()
    seen = permissions.sees_item(permissions.reader(request.user), "items__")
    seen &= Q(items__project__key=project) if project else Q(items__isnull=False)
    used = containing(Label.objects.all(), typed, "name", "description").filter(seen)
    page = page_of(request, used.annotate(uses=Count("items")).order_by("-uses", "name"))
    editable = permissions.editable_labels(request.user).filter(pk__in=[each.pk for each in page])
    badges.refresh_label_styles()
    context = {
        "page": page,
        "typed": typed,
        "project": project,
        "editable": {*editable},
        "quote": quote,
    }
    return render(request, "projects/labels.html", context)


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

"""The list of projects, and the forms that create, edit and delete one."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from tracker import actions, demo, permissions
from tracker.demo.drafts import ITEM_COUNT
from tracker.forms.projects import NewProjectForm, SettingsForm
from tracker.lookups import get_project_or_404
from tracker.models import Item, Membership, Project, Role
from tracker.permissions import require_superuser
from tracker.search_index.tallies import Tallies
from tracker.views.requests import SignedInRequest, page_of, posted
from tracker.views.responses import form_page


class DeletionForm(forms.Form):
    key = forms.CharField(label="Type the project’s key to confirm")

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        super().__init__(data)
        self.project = project

    def clean_key(self) -> None:
        if self.cleaned_data["key"].upper() != self.project.key:
            raise ValidationError(f"Type {self.project.key} to delete this project.")


def projects(request: HttpRequest) -> HttpResponse:
    viewer = request.user
    page = page_of(request, permissions.visible_projects(viewer).order_by("is_demo", "key"))
    memberships = Membership.objects.filter(user=viewer.pk, project__in=list(page))
    tallies = Tallies(viewer, [project.key for project in page])
    context = {
        "page": page,
        "roles": {each.project_id: each.get_role_display() for each in memberships},
        "totals": tallies.projects(),
        "open": tallies.projects(only_open=True),
    }
    return render(request, "projects/projects.html", context)


@login_required
def create(request: SignedInRequest) -> HttpResponse:
    form = NewProjectForm(request.user, posted(request))
    if not form.is_valid():
        return form_page(request, "projects/new.html", form)
    return redirect("project", form.save().key)


@login_required
def edit(request: SignedInRequest, key: str) -> HttpResponse:
    project = get_project_or_404(request.user, key, Role.ADMIN)
    form = SettingsForm(posted(request), instance=project)
    if not form.is_valid():
        return form_page(request, "projects/settings.html", form, project=project)
    form.save()
    messages.success(request, f"{project.key} has been saved.")
    return redirect("project", project.key)


@login_required
def delete(request: SignedInRequest, key: str) -> HttpResponse:
    project = get_project_or_404(request.user, key, Role.ADMIN)
    form = DeletionForm(project, posted(request))
    if not form.is_valid():
        return form_page(request, "projects/delete.html", form, project=project)
    if project.is_demo:
        demo.remove_demo()
    else:
        actions.delete_project(request.user, project)
    messages.success(request, f"{project.key} has been deleted.")
    return redirect("projects")


@login_required
def remove_demo(request: SignedInRequest) -> HttpResponse:
    require_superuser(request.user)
    if request.method != "POST":
        added = Item.objects.filter(project__is_demo=True, number__gt=ITEM_COUNT).count()
        return render(request, "projects/remove_demo.html", {"added": added})
    demo.remove_demo()
    messages.success(request, "The demo has been removed.")
    return redirect("projects")

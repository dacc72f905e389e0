"""A project's list of members: adding, changing and removing them."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, ValidationError
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tracker import account_permissions
from tracker.accounts import invitations
from tracker.accounts.members import grant, set_role
from tracker.forms.fields import PersonField, RoleField
from tracker.lookups import get_project_or_404
from tracker.models import Project, Role, User
from tracker.permissions import may
from tracker.views.requests import SignedInRequest, page_of
from tracker.views.responses import form_page


class RoleForm(forms.Form):
    role = RoleField()


class MemberForm(RoleForm):
    username = PersonField(
        User.objects.able_to_sign_in(),
        unknown="Nobody who can sign in has that username. Invite them instead.",
    )


def project_page(request: HttpRequest, key: str) -> HttpResponse:
    return _page(request, get_project_or_404(request.user, key), MemberForm())


@login_required
@require_POST
def add(request: SignedInRequest, key: str) -> HttpResponse:
    project = get_project_or_404(request.user, key, Role.ADMIN)
    form = MemberForm(request.POST)
    if not form.is_valid():
        return _page(request, project, form)
    user, wanted = form.cleaned_data["username"], form.cleaned_data["role"]
    role = grant(project, user, wanted)
    if role == wanted:
        messages.success(request, f"{user} now has the {role.label.lower()} role in {project}.")
    else:
        messages.info(request, f"{user} already has the {role.label.lower()} role, and keeps it.")
    return redirect("project", project.key)


@login_required
@require_POST
def change(request: SignedInRequest, key: str, pk: int) -> HttpResponse:
    project = get_project_or_404(request.user, key)
    form = RoleForm(request.POST)
    role = form.cleaned_data["role"] if form.is_valid() else None
    if (role is None) != ("remove" in request.POST):
        raise BadRequest("Choose a role, or remove the member.")
    # Before the look-up, so that its 404 does not tell an outsider who is a member.
    account_permissions.require_may_set_role(request.user, project, pk, role)
    user = get_object_or_404(project.memberships, user__pk=pk).user
    try:
        set_role(request.user, project, user, role)
    except ValidationError as error:
        messages.error(request, error.message)
    else:
        outcome = "is no longer" if role is None else f"now has the {role.label.lower()} role"
        messages.success(request, f"{user.username} {outcome} in {project.key}.")
    if may(request.user, project, Role.VIEWER):
        return redirect("project", project.key)
    return redirect("projects")


def _page(request: HttpRequest, project: Project, form: MemberForm) -> HttpResponse:
    belongs = account_permissions.sees_members(request.user, project)
    members = project.memberships.select_related("user").order_by("-role", Lower("user__username"))
    is_admin = may(request.user, project, Role.ADMIN)
    return form_page(
        request,
        "projects/project.html",
        form,
        project=project,
        page=page_of(request, members) if belongs else None,
        is_admin=is_admin,
        may_report=may(request.user, project, Role.REPORTER),
        invitations=invitations.pending(request.user).filter(projects=project) if is_admin else (),
        roles=Role,
    )

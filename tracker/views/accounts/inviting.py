from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tracker import permissions
from tracker.accounts import invitations
from tracker.models import Invitation, Role, User
from tracker.notifications.outbox import post_letter
from tracker.views.accounts.signing_in import AccountForm, NewAccountForm, welcome
from tracker.views.form_fields import PersonField, ProjectField, RoleField
from tracker.views.requests import SignedInRequest, parameter, posted
from tracker.views.responses import form_page


class InvitationForm(forms.ModelForm[Invitation]):
    role = RoleField()

    class Meta:
        model = Invitation
        fields = ("project", "role", "email", "claims")

    def __init__(self, inviter: User, data: QueryDict | None, **kwargs: Any) -> None:
        super().__init__(data, instance=Invitation(inviter=inviter), **kwargs)
        self.projects = permissions.projects_with_role(inviter, Role.ADMIN)
        self.fields["project"] = ProjectField(
            self.projects, none="No project yet" if inviter.is_superuser else None
        )
        self.fields["email"].help_text = (
            "Optional. The link is sent here."
            if settings.EMAIL_ENABLED
            else "Optional. E-mail is not set up, so you will pass the link on yourself."
        )
        self.fields["claims"] = PersonField(
            invitations.claimable_by(inviter),
            label="Imported account",
            help_text="Optional. Their username in imported items, so that those become theirs.",
            required=False,
            unknown="You can hand over an imported account that nobody has used, and that "
            "appears only in projects where you are an admin. This name is not one.",
        )


@login_required
@never_cache
def invite(request: SignedInRequest) -> HttpResponse:
    initial = {name: parameter(request, name) for name in ("project", "claims")}
    form = InvitationForm(request.user, posted(request), initial=initial)
    if not (request.user.is_superuser or form.projects.exists()):
        raise PermissionDenied("Only a project’s admins can invite people.")
    if not form.is_valid():
        return form_page(request, "accounts/invite.html", form)
    invitation = form.instance
    path = reverse("invitation", args=[invitation.issue()])
    if mailed := bool(invitation.email and settings.EMAIL_ENABLED):
        subject = f"{request.user.display_name} invites you to Flyswat"
        link = settings.SITE_URL + path
        post_letter(
            invitation.email, subject, "mail/invitation.txt", invitation=invitation, link=link
        )
    context = {"invitation": invitation, "link": request.build_absolute_uri(path), "mailed": mailed}
    return render(request, "accounts/invited.html", context)


@login_required
@require_POST
def revoke(request: SignedInRequest, pk: int) -> HttpResponse:
    invitation = Invitation.objects.filter(pk=pk).first()
    if invitation is None or not invitations.may_invite(request.user, invitation.project):
        raise Http404("There is no such invitation, or you cannot see it.")
    invitation.delete()
    messages.success(request, "The invitation has been revoked.")
    return redirect("project", invitation.project.key) if invitation.project else redirect("people")


@never_cache
def accept(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    if invitation is None:
        return render(request, "accounts/invitation_gone.html", status=404)
    if isinstance(request.user, User) and invitation.project and not invitation.claims:
        if request.method != "POST":
            return render(
                request, "accounts/invitation.html", {"invitation": invitation, "form": None}
            )
        invitations.accept(invitation, request.user)
        return redirect("project", invitation.project.key)
    form_class = AccountForm if invitation.claims else NewAccountForm
    form = form_class(
        posted(request), instance=invitation.claims, initial={"email": invitation.email}
    )
    if not form.is_valid():
        return form_page(request, "accounts/invitation.html", form, invitation=invitation)
    user = form.save(commit=False)
    invitations.accept(invitation, user)
    return welcome(request, user)

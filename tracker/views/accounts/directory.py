"""The People page, and deactivating an account from it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search.query.printer import quote
from tracker import account_permissions
from tracker.accounts import invitations
from tracker.models import User
from tracker.permissions import require_superuser
from tracker.views.requests import SignedInRequest, containing, page_of, parameter


@login_required
def people(request: SignedInRequest) -> HttpResponse:
    viewer = request.user
    groups = account_permissions.visible_people(viewer)
    shared = account_permissions.visible_memberships(viewer)
    show = parameter(request, "show")
    show = show if show in groups else "active"
    q = parameter(request, "q")
    named = containing(groups[show], q, "username", "first_name", "last_name")
    roles = Prefetch("memberships", shared.select_related("project").order_by("project__key"))
    rows = named.order_by(Lower("username"), "pk").prefetch_related(roles)
    context = {
        "page": page_of(request, rows),
        "groups": list(groups),
        "show": show,
        "q": q,
        "may_invite": account_permissions.may_invite_somewhere(viewer),
        "invitations": invitations.pending(viewer),
        "quote": quote,
    }
    return render(request, "accounts/people.html", context)


@login_required
@require_POST
def set_active(request: SignedInRequest, pk: int) -> HttpResponse:
    require_superuser(request.user)
    person = get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=pk)
    person.is_active = request.POST.get("active") == "1"
    person.save(update_fields=["is_active"])
    outcome = "is active again" if person.is_active else "can no longer sign in or use the API"
    messages.success(request, f"{person.username} {outcome}.")
    return redirect("people")

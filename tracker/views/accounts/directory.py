"""The People page, and deactivating an account from it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search.query.printer import quote
from tracker import account_permissions
from tracker.accounts import invitations
from tracker.models import Membership, Project, User
from tracker.permissions import overseer, require_superuser
from tracker.search_index.tallies import Tallies
from tracker.views.requests import SignedInRequest, containing, page_of, parameter


@login_required
def people(request: SignedInRequest) -> HttpResponse:
    viewer = request.user
    groups = account_permissions.visible_people(viewer)
    shared = account_permissions.visible_memberships(viewer)
    show = parameter(request, "show")
    show = show if show in groups else "active"
    q = parameter(request, "q")
    # For a project's admin, SQL would read every item and comment to list the imported people.
    by_index = show == "imported" and not viewer.is_superuser
    group = account_permissions.unused_accounts() if by_index else groups[show]
    named = containing(group, q, "username", "first_name", "last_name")
    names = list(named.order_by(Lower("username"), "pk").values_list("username", flat=True))
    if by_index:
        claimable = _only_in_projects_of(viewer)
        names = [name for name in names if name in claimable]
    page = page_of(request, names)
    roles = Prefetch("memberships", shared.select_related("project").order_by("project__key"))
    people = User.objects.prefetch_related(roles).in_bulk(page, field_name="username")
    context = {
        "page": page,
        "people": [people[name] for name in page if name in people],
        "groups": list(groups),
        "show": show,
        "q": q,
        "may_invite": account_permissions.may_invite_somewhere(viewer),
        "invitations": invitations.pending(viewer),
        "quote": quote,
    }
    return render(request, "accounts/people.html", context)


def _only_in_projects_of(admin: User) -> set[str]:
    """The usernames that `account_permissions.claimable_by` would allow, going by the index."""
    real, own = Project.objects.filter(is_demo=False), account_permissions.administered_by(admin)
    return _appearing_in(real.filter(pk__in=own)) - _appearing_in(real.exclude(pk__in=own))


def _appearing_in(projects: QuerySet[Project]) -> set[str]:
    tallies = Tallies(overseer(), list(projects.values_list("key", flat=True)))
    members = Membership.objects.filter(project__in=projects).values_list(
        "user__username", flat=True
    )
    return tallies.people("owner", "reporter", "closer", "updater").union(members)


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

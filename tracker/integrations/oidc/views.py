"""Going to the provider, coming back, and connecting an account that has a password."""

import logging
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from tracker.accounts import invitations
from tracker.integrations.oidc.identities import Identity, NotSignedIn
from tracker.models import User
from tracker.views.accounts.signing_in import SignInForm
from tracker.views.requests import posted
from tracker.views.responses import form_page

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]
SECONDS_TO_CONNECT = 15 * 60


def step(view: View) -> View:
    @wraps(view)
    @never_cache
    def wrapper(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404("Single sign-on is not set up.")
        try:
            return view(request)
        except NotSignedIn as error:
            logger.warning("Single sign-on failed: %s %r", error, error.__cause__ or "")
            return render(request, "accounts/not_signed_in.html", {"reason": error}, status=403)

    return wrapper


@step
def start(request: HttpRequest) -> HttpResponse:
    from tracker.integrations.oidc import provider

    wishes = {name: request.GET.get(name, "")[:2000] for name in ("next", "invitation", "connect")}
    # A sign-in in another tab may be the one that comes back.
    earlier = request.session.get("oidc_wishes", {}).get("invitation", "")
    request.session["oidc_wishes"] = wishes | {"invitation": wishes["invitation"] or earlier}
    request.session.pop("oidc_identity", None)
    return provider.redirect_to_it(request, request.build_absolute_uri(reverse("oidc-callback")))


@step
def callback(request: HttpRequest) -> HttpResponse:
    from tracker.integrations.oidc import provider

    identity = provider.identity_in(request)
    wishes = request.session.get("oidc_wishes", {})
    if user := identity.account():
        if wishes.get("connect") and request.user.is_authenticated and request.user != user:
            raise NotSignedIn(
                f"That identity already has the account {user}. "
                "An administrator can disconnect that one, under Users in the admin."
            )
        return _enter(request, user)
    if wishes.get("connect") or identity.may_have_an_account():
        request.session["oidc_identity"] = [time.time(), *identity]
        return redirect("oidc-connect")
    return _enter_anew(request, identity)


class ConnectForm(SignInForm):
    """Takes a password even where those are off, since the provider has vouched too."""

    def authenticate(self, username: str, password: str) -> User | None:
        user = ModelBackend().authenticate(None, username, password)
        # Otherwise an old password would be a way past its owner's second factor.
        if user and user.issuer == settings.OIDC_ISSUER:
            raise ValidationError("That account is already connected to another identity.")
        return user


@step
def connect(request: HttpRequest) -> HttpResponse:
    since, *claims = request.session.get("oidc_identity") or [0]
    if time.time() - since > SECONDS_TO_CONNECT or (identity := Identity(*claims)).account():
        raise NotSignedIn("This sign-in has expired. Try again.")
    if "new" in request.POST:
        return _enter_anew(request, identity)
    # Someone whom the terminal let in may have no password to give.
    present = request.user if isinstance(request.user, User) else None
    is_known = present is not None and request.session.get("came_by_link") == present.pk
    form = ConnectForm(request, posted(request), initial={"username": present and present.username})
    if not (request.method == "POST" and (is_known or form.is_valid())):
        context: dict[str, Any] = {"identity": identity, "is_known": is_known}
        return form_page(request, "accounts/connect.html", form, **context)
    user = present if present and is_known else form.get_user()
    identity.attach_to(user).save(update_fields=["issuer", "subject", "email"])
    response = _enter(request, user)
    messages.success(request, f"{user} now signs in with single sign-on.")
    return response


def _enter_anew(request: HttpRequest, identity: Identity) -> HttpResponse:
    """With a new account, or the imported one that their invitation hands over."""
    wishes = request.session.get("oidc_wishes", {})
    invitation = invitations.find(wishes.pop("invitation", ""))
    with transaction.atomic():
        if invitation:
            claimed = invitation.claims and identity.attach_to(invitation.claims)
            invitations.accept(invitation, user := claimed or identity.new_account())
        else:
            (user := identity.new_account()).save()
    response = _enter(request, user)
    messages.success(request, f"Welcome to Flyswat, {user.display_name}.")
    return response


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    if not user.is_active:
        raise NotSignedIn("This account has been deactivated.")
    wishes = request.session.pop("oidc_wishes", {})
    request.session.pop("oidc_identity", None)
    login(request, user)
    # An account that exists accepts an invitation on its page, knowing what that does.
    if invitations.find(secret := wishes.get("invitation", "")):
        return redirect("invitation", secret)
    is_ours = url_has_allowed_host_and_scheme(wishes.get("next"), request.get_host())
    return HttpResponseRedirect(wishes["next"] if is_ours else "/")

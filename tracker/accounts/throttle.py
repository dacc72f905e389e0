"""Slows the guessing of passwords.

Attempts are counted by account and not by address: behind a proxy everyone has the same address,
and a forwarded one can be forged. So that a stranger cannot use that to keep someone out, a
browser in which the person has signed in before has an allowance of its own.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from tracker import limits
from tracker.models import SignInAttempt, User
from tracker.models.credentials import digest_of

COOKIE = "known_browser"
COOKIE_LIFETIME = timedelta(days=365)


def sign_in_allowance(request: HttpRequest, username: str) -> str:
    browser = request.get_signed_cookie(COOKIE, default="", salt=username)
    return f"sign-in {browser} {username}"


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_urlsafe(16),
        salt=user.username,
        max_age=COOKIE_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def spend(allowance: str, size: int) -> bool:
    """Record an attempt, unless the allowance is used up."""
    expired = timezone.now() - timedelta(minutes=limits.THROTTLE_MINUTES)
    SignInAttempt.objects.filter(created__lt=expired).delete()
    # Recorded before it is counted, so that attempts made at once cannot all pass the count.
    attempt = SignInAttempt.objects.create(allowance=digest_of(allowance))
    if SignInAttempt.objects.filter(allowance=attempt.allowance).count() <= size:
        return True
    attempt.delete()
    return False


def refill(allowance: str) -> None:
    SignInAttempt.objects.filter(allowance=digest_of(allowance)).delete()

"""The API knows people by token alone. It ignores cookies, so another site cannot borrow one."""

from contextlib import suppress
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import DEFAULT_DB_ALIAS, OperationalError
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from tracker import sql
from tracker.models import ApiToken, User
from tracker.models.credentials import digest_of
from tracker.models.people import Viewer
from tracker.permissions import Scope, narrowed

READ_ONLY = "That token is read-only."


class ApiRequest(HttpRequest):
    auth: Viewer


class TokenRequest(HttpRequest):
    auth: User


class Holder(NamedTuple):
    user: User
    is_read_only: bool


def holder_of(token: str) -> Holder:
    """Raises AuthenticationError for a token that does not work."""
    digest, today = digest_of(token.strip()), timezone.now().date()
    for last_used, expires, is_read_only, is_limited, *columns in sql.token_holder(digest):
        if expires and expires < today:
            raise AuthenticationError(message=f"That token expired after {expires}.")
        # By the day, so that a script's reads do not each become a write.
        if last_used != today:
            # Reading must work on a full disk, and beside a long transaction.
            with suppress(OperationalError), sql.without_waiting():
                ApiToken.objects.filter(digest=digest).update(last_used=today)
        user = User.from_db(DEFAULT_DB_ALIAS, (), columns)
        if is_limited:
            chosen = ApiToken.projects.through.objects.filter(apitoken__digest=digest)
            projects = tuple(chosen.order_by("project_id").values_list("project", flat=True))
            user = narrowed(user, Scope(None if user.is_superuser else user.pk, projects))
        return Holder(user, is_read_only)
    raise AuthenticationError(message="That token is wrong or has been revoked.")


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User:
        user, is_read_only = holder_of(token)
        if is_read_only and request.method not in ("GET", "HEAD"):
            raise PermissionDenied(READ_ONLY)
        return user


class AnyToken(HttpBearer):
    """For a POST that only reads."""

    def authenticate(self, request: HttpRequest, token: str) -> User:
        return holder_of(token).user


def anyone(request: HttpRequest) -> AnonymousUser | None:
    """Not for a malformed header, whose sender would take public results for complete ones."""
    return None if request.headers.get("Authorization") else AnonymousUser()


WRITERS = [Token()]
READERS = [Token(), anyone]
ASKERS = [AnyToken(), anyone]

"""The API knows people by token alone. It ignores cookies, so another site cannot borrow one."""

from contextlib import suppress

from django.contrib.auth.models import AnonymousUser
from django.db import DEFAULT_DB_ALIAS, OperationalError
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from tracker import sql
from tracker.models import ApiToken, User
from tracker.models.credentials import digest_of
from tracker.models.people import Viewer


class ApiRequest(HttpRequest):
    auth: Viewer


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        digest, today = digest_of(token.strip()), timezone.now().date()
        for last_used, *holder in sql.token_holder(digest):
            # By the day, so that a script's reads do not each become a write.
            if last_used != today:
                with suppress(OperationalError):  # Reading must work on a full disk.
                    ApiToken.objects.filter(digest=digest).update(last_used=today)
            return User.from_db(DEFAULT_DB_ALIAS, (), holder)
        raise AuthenticationError(message="That token is wrong or has been revoked.")


def anyone(request: HttpRequest) -> AnonymousUser | None:
    """Not for a malformed header, whose sender would take public results for complete ones."""
    return None if request.headers.get("Authorization") else AnonymousUser()


WRITERS = [Token()]
READERS = [Token(), anyone]

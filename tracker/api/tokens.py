"""The API knows people by token alone. It ignores cookies, so another site cannot borrow one."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from tracker.models import ApiToken, User
from tracker.models.credentials import digest_of
from tracker.models.people import Viewer


class ApiRequest(HttpRequest):
    auth: Viewer


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        tokens = ApiToken.objects.filter(digest=digest_of(token.strip()), user__is_active=True)
        for found in tokens.select_related("user"):
            # By the day, so that a script's reads do not each become a write.
            if found.last_used != (today := timezone.now().date()):
                ApiToken.objects.filter(pk=found.pk).update(last_used=today)
            return found.user
        raise AuthenticationError(message="That token is wrong or has been revoked.")


def anyone(request: HttpRequest) -> AnonymousUser | None:
    """Not for a malformed header, whose sender would take public results for complete ones."""
    return None if request.headers.get("Authorization") else AnonymousUser()


WRITERS = [Token()]
READERS = [Token(), anyone]

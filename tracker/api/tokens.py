"""The API knows people by token alone. It ignores cookies, so another site cannot borrow one."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from tracker.models import ApiToken, User
from tracker.models.credentials import digest_of
from tracker.models.people import Viewer

# For every keystroke: the ORM takes longer to build this than the search takes to run.
HOLDER = """
    SELECT person.*, token.last_used AS token_last_used
    FROM tracker_apitoken token JOIN tracker_user person ON person.id = token.user_id
    WHERE token.digest = %s AND person.is_active
"""


class ApiRequest(HttpRequest):
    auth: Viewer


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        digest, today = digest_of(token.strip()), timezone.now().date()
        for user in User.objects.raw(HOLDER, [digest]):
            # By the day, so that a script's reads do not each become a write.
            if vars(user)["token_last_used"] != today:
                ApiToken.objects.filter(digest=digest).update(last_used=today)
            return user
        raise AuthenticationError(message="That token is wrong or has been revoked.")


def anyone(request: HttpRequest) -> AnonymousUser | None:
    """Not for a malformed header, whose sender would take public results for complete ones."""
    return None if request.headers.get("Authorization") else AnonymousUser()


WRITERS = [Token()]
READERS = [Token(), anyone]

"""Django's database sessions and its sign-in backend, with their two reads prepared.

Every keystroke makes both, and the ORM took as long to build them as the search takes to run.
Nothing is cached, so signing out or deactivating an account takes effect on the next request.
"""

from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.db import DEFAULT_DB_ALIAS
from django.utils import timezone

from tracker import sql
from tracker.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        if not (self.session_key or "").isalnum():  # PostgreSQL refuses some characters.
            self._session_key = None
            return {}
        for (data,) in sql.session_data(self.session_key or "", timezone.now()):
            return self.decode(data)
        return super().load()  # Which also forgets a key that is unknown or has expired.


class Backend(ModelBackend):
    def authenticate(self, request: Any, *args: Any, **credentials: Any) -> Any:
        if settings.PASSWORDS_ALLOWED:
            return super().authenticate(request, *args, **credentials)
        return None

    def get_user(self, user_id: int) -> User | None:
        for row in sql.active_user(user_id):
            return User.from_db(DEFAULT_DB_ALIAS, (), row)
        return None

"""Django's database sessions and its sign-in backend, with their two reads in plain SQL.

Every keystroke makes both, and the ORM took as long to build them as the search takes to run.
Nothing is cached, so signing out or deactivating an account takes effect on the next request.
"""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

from tracker.models import User

SESSION = "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s"
PERSON = "SELECT * FROM tracker_user WHERE id = %s AND is_active"


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        with connection.cursor() as cursor:
            cursor.execute(SESSION, [self.session_key, now])
            row = cursor.fetchone()
        # Django's own reading also forgets a key that is unknown or has expired.
        return self.decode(row[0]) if row else super().load()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(User.objects.raw(PERSON, [user_id])), None)

"""Links that sign someone in once, for when neither a password nor the provider can."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse
from django.utils.crypto import salted_hmac

from tracker.models import User

LIFETIME = timedelta(minutes=15)
SALT = "sign-in link"


def path_for(user: User) -> str:
    return reverse("sign-in-link", args=[signing.dumps([user.pk, _state(user)], salt=SALT)])


def holder_of(token: str) -> User | None:
    try:
        pk, state = signing.loads(token, salt=SALT, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if user and state == _state(user) else None


def _state(user: User) -> str:
    """Signing in changes it."""
    return salted_hmac(SALT, f"{user.last_login} {user.password}", algorithm="sha256").hexdigest()

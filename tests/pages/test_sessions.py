from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from tracker.models import User


def expire():
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize(
    "end",
    [
        expire,
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
    ],
    ids=["expired", "signed out", "deactivated", "new password"],
)
def test_the_next_keystroke_knows_that_a_session_has_ended(keystroke, make_item, end):
    make_item("Private")
    assert keystroke("private").keys == ["WEB-1"]
    end()
    assert keystroke("private").keys == []


def test_an_unknown_session_key_is_never_adopted(client, jeff):
    client.cookies["sessionid"] = "x" * 32
    session = client.session
    session["a"] = 1
    session.save()
    assert session.session_key != "x" * 32


def test_a_cookie_that_the_database_would_refuse_is_no_session(client):
    assert client.get("/projects", HTTP_COOKIE='sessionid="aaaaaaaaaa\\000"').status_code == 200

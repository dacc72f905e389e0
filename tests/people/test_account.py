import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client

from tests.conftest import PASSWORD
from tracker.models import ApiToken, User


def read_with(token, item):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().get(f"/api/items/{item.key}", headers=headers).status_code


def test_the_profile_is_saved(client, jeff):
    client.force_login(jeff)
    client.post("/account", {"first_name": "Jeff", "last_name": "Ødegård", "email": jeff.email})
    jeff.refresh_from_db()
    assert (jeff.display_name, jeff.wants_email) == ("Jeff Ødegård", False)


def test_changing_the_address_takes_the_password(client, jeff):
    client.force_login(jeff)
    assert client.post("/account", {"email": "new@example.com"}).status_code == 422
    assert get_user(client).email == "jeff@example.com"
    client.post("/account", {"email": "new@example.com", "current_password": PASSWORD})
    assert get_user(client).email == "new@example.com"


def test_a_token_is_shown_once_and_not_stored(client, jeff, shown_secret, make_item):
    client.force_login(jeff)
    token = shown_secret(client.post("/account/tokens", {"name": "CI"}))
    assert read_with(token, make_item("Private")) == 200
    assert token not in client.get("/account/tokens").text
    assert token not in str(ApiToken.objects.values().get())


def test_a_revoked_token_stops_working(client, jeff, make_item):
    secret = (token := ApiToken(user=jeff, name="CI")).issue()
    client.force_login(jeff)
    client.post(f"/account/tokens/{token.pk}/revoke")
    assert read_with(secret, make_item("Private")) == 401


def test_only_its_owner_revokes_a_token(client, jeff, ada):
    (token := ApiToken(user=jeff, name="CI")).issue()
    client.force_login(ada)
    assert client.post(f"/account/tokens/{token.pk}/revoke").status_code == 404


def test_deactivation_ends_sessions_and_tokens(client, root, jeff, make_item):
    token, browser = ApiToken(user=jeff, name="CI").issue(), Client()
    browser.force_login(jeff)
    client.force_login(root)
    client.post(f"/people/{jeff.pk}/active", {"active": "0"})
    assert get_user(browser).is_anonymous
    assert read_with(token, make_item("Private")) == 401


def test_create_token_prints_the_token_alone(jeff, capsys, make_item):
    call_command("create_token", "jeff")
    (token,) = capsys.readouterr().out.splitlines()
    assert read_with(token, make_item("Private")) == 200


@pytest.mark.parametrize("name", ["nobody", "\udcff"])
def test_create_token_refuses_an_unknown_name(name):
    with pytest.raises(CommandError):
        call_command("create_token", name)


def test_people_see_their_teammates_only(client, jeff, vera, otto, make_item):
    make_item("Old", reporter=User.objects.create_user("imported"))
    client.force_login(jeff)
    page = client.get("/people?show=imported").text
    assert [name in page for name in ("vera", "otto", "<b>imported")] == [True, False, False]

"""Only a project's members see its confidential items. tests/permissions visits every page."""

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError

from tests.api.conftest import api_as
from tracker import actions, permissions, sql
from tracker.models import Item, Notification, User
from tracker.notifications import set_watching, unread_count
from tracker.search_index import searcher_for


@pytest.fixture
def item(public_project, make_item):
    return make_item("Remote code execution", project=public_project)


def test_sql_search_and_notifications_agree_on_who_sees_what(
    root, jeff, vera, otto, project, public_project, make_item
):
    items = [
        make_item("Bug", project=each, confidential=confidential)
        for each in (public_project, project)
        for confidential in (False, True)
    ]
    pks = [item.pk for item in items]
    for viewer, count in ((AnonymousUser(), 1), (otto, 1), (vera, 4), (jeff, 4), (root, 4)):
        seen = set(pks[:count])
        assert {item.pk for item in permissions.visible_items(viewer)} == seen
        assert {row[0] for row in sql.item_columns(permissions.reader(viewer), pks, ())} == seen
        assert set(searcher_for(viewer).search("bug").pks) == seen
        if viewer.pk:
            told = permissions.who_sees_what([(viewer.pk, pk) for pk in pks])
            assert {pk for _, pk in told} == seen


def test_a_member_hides_an_item_and_shows_it_again(client, jeff, otto, item):
    client.force_login(jeff)
    reply = client.post(
        "/items/quick-edit", {"item": "PUB-1", "field": "confidential", "value": "true"}
    )
    assert reply.text == "PUB-1: now confidential."
    assert "made this confidential" in client.get("/items/PUB-1").text
    assert (
        api_as(jeff).get("/api/search?q=is:confidential").json()["items"][0]["confidential"] is True
    )
    assert api_as(otto).get("/api/items/PUB-1").status_code == 404
    assert api_as(otto).get("/api/search").json()["total"] == 0

    assert (
        "confidential" not in api_as(jeff).patch("/api/items/PUB-1", {"confidential": False}).json()
    )
    assert api_as(otto).get("/api/search").json()["total"] == 1


def test_editing_the_texts_in_place_keeps_the_mark(client, jeff, item):
    actions.edit_item(jeff, item, confidential=True)
    client.force_login(jeff)
    client.post("/items/PUB-1/edit", {"title": "Reworded", "description": ""})
    assert Item.objects.values_list("title", "confidential").get() == ("Reworded", True)


def test_a_new_item_is_confidential_from_the_start(client, jeff, otto):
    client.force_login(jeff)
    client.post(
        "/items/new",
        {"project": "PUB", "title": "A", "description": "@otto", "confidential": "true"},
    )
    assert Item.objects.get().confidential
    assert not Notification.objects.exists()


@pytest.mark.parametrize("value", ["false", "yes", 1, []])
def test_anything_but_true_or_false_is_refused(jeff, item, value):
    with pytest.raises(ValidationError, match="true or false"):
        actions.edit_item(jeff, item, confidential=value)


def test_an_outsider_who_watched_hears_no_more_and_loses_what_they_heard(jeff, otto, item):
    set_watching(otto, item, True)
    actions.add_comment(jeff, item, "Looking")
    assert unread_count(otto) == 1
    actions.edit_item(jeff, item, confidential=True)
    actions.add_comment(jeff, item, "Found it")
    assert (unread_count(otto), otto.notifications.count()) == (0, 1)


def test_a_reference_gives_away_neither_the_item_nor_its_people(client, item, make_item):
    item.reporter, item.confidential = User.objects.create(username="finder"), True
    item.save()
    make_item("Public", project=item.project, description="See #1, from @finder")
    assert "<p>See #1, from @finder</p>" in client.get("/items/PUB-2").text

"""Parents, blockers, related items and mentions, and who learns of them."""

import pytest
from django.core.exceptions import ValidationError

from tests.api.conftest import api_as
from tests.conftest import make_user
from tracker import actions
from tracker.markdown.mentions import references
from tracker.models import Notification, Reason, Role
from tracker.search_index import searcher_for


@pytest.fixture
def items(make_item):
    return [make_item(f"Step {n}") for n in "abcd"]


@pytest.fixture
def pia(public_project):
    """A member of PUB alone."""
    return make_user("pia", Role.MEMBER, [public_project])


def found(viewer, query):
    return sorted(searcher_for(viewer).search(f"{query} ").pks)


@pytest.mark.parametrize("name", ["parent", "blocks", "blocked_by"])
def test_a_circle_is_refused_however_long(jeff, items, name):
    def link(item, other):
        actions.edit_item(jeff, item, **{name: other.key if name == "parent" else [other.key]})

    a, b, c, _ = items
    link(a, b)
    link(b, c)
    for other in (a, b, c):
        with pytest.raises(ValidationError, match=r"already|itself|its own"):
            link(c, other)


def test_one_edit_cannot_close_a_circle_from_both_ends(jeff, items, project):
    a, b, c, _ = items
    actions.edit_item(jeff, a, blocks=[b.key])
    with pytest.raises(ValidationError, match="already waiting"):
        actions.edit_item(jeff, c, blocks=[a.key], blocked_by=[b.key])
    with pytest.raises(ValidationError, match="already waiting"):
        actions.create_item(jeff, project, title="New", blocks=[a.key], blocked_by=[b.key])
    assert (project.items.count(), c.blocks.count(), c.blocked_by.count()) == (4, 0, 0)


def test_links_are_found_from_both_ends(jeff, items):
    a, b, c, d = items
    actions.edit_item(jeff, a, blocks=[b.key], related=[c.key], parent=d.key)
    assert found(jeff, "blocks:web-2") == found(jeff, "related:WEB-3") == [a.pk]
    assert found(jeff, "parent:WEB-4") == found(jeff, "has:parent") == [a.pk]
    assert found(jeff, "blocked-by:WEB-1") == found(jeff, "is:blocked") == [b.pk]
    assert found(jeff, "related:WEB-1") == [c.pk]
    actions.edit_item(jeff, c, related=[])
    actions.edit_item(jeff, a, status="closed")
    assert found(jeff, "has:related OR is:blocked") == []


def test_a_hidden_link_does_not_exist_and_is_left_alone(
    client, jeff, pia, make_item, public_project
):
    secret, other, item = make_item("Secret"), *(make_item(t, project=public_project) for t in "ab")
    actions.edit_item(pia, item, owner="pia")
    links = {"parent": secret.key, "blocks": [secret.key], "related": [secret.key]}
    actions.edit_item(jeff, item, **links)
    make_item("Blocker").blocks.add(item)
    api = api_as(pia)
    assert links.keys().isdisjoint(api.get("/api/items/PUB-2").json())
    assert found(pia, "is:blocked OR has:parent OR has:blocks OR related:WEB-1") == []
    assert not Notification.objects.filter(user=pia).exists()
    client.force_login(pia)
    assert "WEB" not in client.get("/items/PUB-2").text
    assert api.patch("/api/items/PUB-2", {"blocks": ["WEB-1"]}).json() == {
        "error": "There is no item WEB-1."
    }

    api.patch("/api/items/PUB-2", {"parent": None, "blocks": [], "related": [other.key]})
    actions.bulk_edit(pia, [item.pk], parent=None, blocked_by=[])
    assert item.blocked_by.count() == 1
    seen = api_as(jeff).get("/api/items/PUB-2").json()
    assert {name: seen[name] for name in links} == links | {"related": ["PUB-1", "WEB-1"]}


def test_the_owner_is_told_when_the_last_blocker_closes(ada, jeff, items):
    a, b, c, _ = items
    actions.edit_item(ada, c, owner="ada", blocked_by=[a.key, b.key])
    actions.edit_item(jeff, a, status="closed")
    assert not ada.notifications.exists()
    actions.edit_item(jeff, b, resolution="wontfix")
    told = ada.notifications.get()
    assert (told.reason, told.subjects.get().item) == (Reason.UNBLOCKED, c)


def test_a_hidden_blocker_tells_the_owner_nothing(jeff, pia, make_item, public_project):
    item = make_item("Public", project=public_project, owner=pia)
    hidden, seen = make_item("Secret"), make_item("Seen", project=public_project)
    item.blocked_by.add(hidden)
    actions.edit_item(jeff, hidden, status="closed")
    assert not pia.notifications.exists()
    actions.edit_item(jeff, hidden, status="open")
    item.blocked_by.add(seen)
    actions.edit_item(jeff, seen, status="closed")
    assert pia.notifications.get().reason == Reason.UNBLOCKED


def test_a_sub_item_is_added_from_its_parent_and_counted_there(client, jeff, make_item):
    parent = make_item("Feature", confidential=True)
    client.force_login(jeff)
    for title in ("One", "Two"):
        client.post("/items/WEB-1/sub-items", {"title": title})
    assert [child.confidential for child in parent.children.all()] == [True, True]
    actions.edit_item(jeff, parent.children.first(), status="closed")
    assert "1 of 2" in client.get("/items/WEB-1").text
    assert " 1/2<" in client.get("/").text
    assert client.post("/items/WEB-1/sub-items", {"title": " "}).status_code == 400


def test_a_link_shows_on_the_timeline_of_both_items(client, jeff, items):
    actions.edit_item(jeff, items[0], blocks=["WEB-2"])
    client.force_login(jeff)
    assert 'blocking <a href="/items/WEB-2">' in client.get("/items/WEB-1").text
    assert 'blocked by <a href="/items/WEB-1">' in client.get("/items/WEB-2").text


@pytest.mark.parametrize(
    "text", ["See WEB-1.", "(#1)", "At https://bugs.example/items/WEB-1?q=a", "[It](/items/WEB-1)"]
)
def test_a_mention_shows_on_the_timeline_until_it_is_taken_back(client, jeff, items, text):
    client.force_login(jeff)
    comment = actions.add_comment(jeff, items[1], text)
    link = f'mentioned this in <a href="/items/WEB-2#comment-{comment.pk}">'
    assert link in client.get("/items/WEB-1").text
    actions.edit_comment(jeff, comment, "Never mind")
    assert "mentioned this" not in client.get("/items/WEB-1").text
    actions.edit_item(jeff, items[2], description=text)
    assert 'mentioned this in <a href="/items/WEB-3">' in client.get("/items/WEB-1").text


@pytest.mark.parametrize(
    "text",
    [
        "`WEB-1`",
        "```\n#1 @ada\n```",
        "A\n\n    #1 main",
        "{code}WEB-1{code}",
        "https://x.example/#1",
        "a@b.c",
        "x-WEB-1",
    ],
)
def test_code_and_addresses_mention_nothing(text):
    assert references(text) == set()


def test_mentions_and_watching_are_filters(ada, jeff, items, client):
    a, b, c, d = items
    comment = actions.add_comment(ada, a, "Over to you, @Jeff")
    actions.edit_item(ada, b, description="@jeff knows", owner="jeff")
    assert found(jeff, "mentions:@me") == [a.pk, b.pk]
    actions.delete_comment(ada, comment)
    assert found(jeff, "mentions:@me") == [b.pk]

    actions.add_comment(jeff, c, "Mine")
    client.force_login(jeff)
    client.post(f"/items/{d.key}/watch")
    client.post(f"/items/{c.key}/watch", {"watching": "0"})
    assert found(jeff, "is:watching") == [b.pk, d.pk]


def test_a_mention_that_an_edit_brings_is_that_editors(client, ada, jeff, items, make_item):
    item = make_item("Old", reporter=ada)
    actions.edit_item(jeff, item, description="Like WEB-1")
    actions.edit_item(ada, item, description="Much like WEB-1")
    client.force_login(jeff)
    assert "jeff</b> mentioned this" in client.get("/items/WEB-1").text

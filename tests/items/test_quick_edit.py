import html
import re

import pytest

from tests.conftest import make_user
from tracker.models import Item, Milestone, Project, Role, User

URL = "/items/quick-edit"


@pytest.fixture
def offered(client, jeff, make_item):
    make_item("Slow", labels=["ui", "build"])
    client.force_login(jeff)

    def offered(field, find=""):
        reply = client.get(URL, {"field": field, "item": "WEB-1", "find": find})
        assert reply.status_code == 200
        return [html.unescape(each) for each in re.findall('data-value="([^"]*)"', reply.text)]

    return offered


def test_pickers_list_nothing_of_other_projects(offered, make_item, vera):
    secret = Project.objects.create(key="SECRET", name="Secret")
    spy = make_user("spy", Role.MEMBER, [secret])
    milestone = Milestone.objects.create(project=secret, name="launch")
    make_item("Plan", project=secret, labels=["takeover"], owner=spy, milestone=milestone)
    assert offered("labels") == ["build", "ui"]
    assert offered("labels", "take") == ["take"]
    assert offered("milestone") == [""]
    assert offered("owner") == ["jeff", "", "vera"]
    assert offered("owner", "spy") == []
    assert offered("duplicate_of", "SECRET-1") == []


def test_the_best_match_comes_first_unless_it_is_not_the_name_typed(offered):
    assert offered("labels", "ui") == ["ui", "build"]
    assert offered("labels", "u") == ["u", "ui", "build"]
    assert offered("priority", "h") == ["high"]
    assert offered("estimate", "2.50") == ["2.5"]


@pytest.mark.parametrize(
    "find", ["\0", "%", "nan", "1e999", "x" * 5000], ids=lambda text: ascii(text[:5])
)
def test_odd_text_finds_no_existing_value(offered, find):
    for field in ("status", "owner", "labels", "milestone", "estimate", "duplicate_of"):
        assert not {"ui", "jeff", "open", "1"} & set(offered(field, find))


def test_a_choice_applies_to_every_item_and_can_be_undone(client, jeff, make_item):
    keys = [make_item(title).key for title in "ab"]
    client.force_login(jeff)
    reply = client.post(URL, {"field": "status", "value": "closed", "item": keys})
    assert reply.status_code == 200
    assert reply.text == "2 items: closed."
    assert Item.objects.filter(status="closed").count() == 2
    client.post(reply["Undo-Location"])
    assert Item.objects.filter(status="new").count() == 2


def test_a_label_is_added_or_removed_and_others_are_kept(client, jeff, make_item):
    item = make_item("Slow", labels=["ui", "db"])
    client.force_login(jeff)
    client.post(URL, {"field": "labels", "value": "a, b", "item": "WEB-1"})
    client.post(URL, {"field": "labels", "value": "db", "remove": "1", "item": "WEB-1"})
    assert [label.name for label in item.labels.all()] == ["a, b", "ui"]


@pytest.mark.parametrize(
    ("field", "value"), [("estimate", "soon"), ("status", ""), ("title", "x"), ("owner", "nobody")]
)
def test_a_bad_choice_is_explained(client, jeff, make_item, field, value):
    client.force_login(jeff)
    reply = client.post(URL, {"field": field, "value": value, "item": make_item("Slow").key})
    assert (reply.status_code, reply["Content-Type"]) == (400, "text/plain; charset=utf-8")


def test_viewers_and_outsiders_get_no_picker(client, vera, otto, make_item):
    make_item("Slow")
    for user, status in ((vera, 403), (otto, 404)):
        client.force_login(user)
        for scope in ({"item": "WEB-1"}, {"project": "WEB"}):
            assert client.get(URL, {"field": "owner"} | scope).status_code == status


@pytest.mark.parametrize("status", ["qa", "closed"])
def test_closing_as_a_duplicate_can_be_undone(client, jeff, make_item, status):
    original, item = make_item("Original"), make_item("Again", status=status)
    client.force_login(jeff)
    reply = client.post(URL, {"item": "WEB-2", "field": "duplicate_of", "value": "WEB-1"})
    item.refresh_from_db()
    assert (item.status, item.duplicate_of) == ("closed", original)
    client.post(reply["Undo-Location"])
    item.refresh_from_db()
    assert (item.status, item.duplicate_of) == (status, None)


def test_enter_takes_the_name_that_was_typed(offered, project, make_item):
    make_item("Other", labels=["guide", "Émigré"])
    project.milestones.create(name="1.2.1")
    assert offered("milestone", "1.2") == ["1.2", "1.2.1"]
    project.milestones.create(name="1.2"), project.milestones.create(name="1.2.2")
    assert offered("milestone", "1.2") == ["1.2", "1.2.2", "1.2.1"]
    assert offered("labels", "UI") == ["ui", "build", "guide"]
    assert offered("labels", "uid") == ["uid", "guide"]
    assert offered("labels", "éMIGRÉ") == ["Émigré"]


def test_the_owner_picker_offers_the_project_s_own_people(
    client, offered, root, ada, vera, otto, make_item
):
    imported = User.objects.create(username="emile", first_name="Émile", last_name="Zoë")
    make_item("Old", owner=imported, reporter=otto)
    User.objects.filter(pk=vera.pk).update(is_active=False)
    assert offered("owner") == ["jeff", "", "ada", "emile"]
    assert offered("owner", "zoe ÉMI") == ["emile"]
    client.force_login(root)
    assert offered("owner") == ["root", "", "ada", "jeff", "emile"]

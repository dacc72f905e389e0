import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tracker import actions
from tracker.models import Comment, Item, Label, Milestone


@pytest.fixture
def client(client, root):
    client.force_login(root)
    return client


def change(client, item, **fields):
    data = {"title": item.title, "description": item.description, "type": "bug", "status": "new"}
    return client.post(f"/admin/tracker/item/{item.pk}/change/", data | fields)


def test_only_superusers_enter(client, ada):
    ada.is_staff = True
    ada.save()
    client.force_login(ada)
    assert client.get("/admin/tracker/item/", follow=True).status_code == 403
    client.logout()
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == reverse("sign-in")


def test_every_list_and_form_opens_in_a_fixed_number_of_queries(client, jeff, make_item):
    def grow_and_count(names):
        for name in names:
            item = actions.edit_item(
                jeff, make_item(name), labels=[name], milestone=name, owner="jeff"
            )
            actions.add_comment(jeff, item, name)
            item.attachments.create(uploader=jeff, name=name, size=1, content=b"x")
        with CaptureQueriesContext(connection) as queries:
            for model in admin.site._registry:
                if model._meta.app_label == "tracker" and (row := model._base_manager.first()):
                    base = f"/admin/tracker/{model._meta.model_name}/"
                    for url in (
                        base,
                        f"{base}?q=one",
                        f"{base}{row.pk}/change/",
                        f"{base}{row.pk}/delete/",
                    ):
                        if model._meta.model_name != "user" or "delete" not in url:
                            assert client.get(url).status_code == 200, url
        return len(queries)

    grow_and_count(["one"])
    assert grow_and_count(["two"]) == grow_and_count(["x", "y", "z"])


def test_a_form_left_open_never_undoes_another_edit(client, jeff, make_item):
    item = make_item("Slow", description="Old")
    page = client.get(f"/admin/tracker/item/{item.pk}/change/").text
    assert 'name="initial-description" value="Old"' in page
    actions.edit_item(jeff, item, description="Newer")
    opened = {"initial-description": "Old", "priority": "high"}

    assert "Someone else has changed this" in change(client, item, description="X", **opened).text
    change(client, item, description="Old", **opened)
    assert Item.objects.values_list("description", "priority").get() == ("Newer", "high")


def test_an_edit_records_history(client, root, jeff, make_item):
    item = make_item("Slow", description="a\r\nb\r\n")
    change(client, item, status="qa", owner=jeff.pk, labels=[Label.objects.create(name="ui").pk])
    assert list(item.changes.values_list("actor", "field", "new")) == [
        (root.pk, "status", "qa"),
        (root.pk, "owner", "jeff"),
        (root.pk, "labels", ["ui"]),
    ]


def test_an_item_can_be_added(client, root, project):
    data = {"project": project.pk, "title": "Slow", "type": "task", "status": "new"}
    assert client.post("/admin/tracker/item/add/", data).status_code == 302
    item = Item.objects.get()
    assert (item.key, item.type, item.reporter) == ("WEB-1", "task", root)


def test_what_an_action_would_refuse_is_a_form_error(client, make_item, public_project):
    item = make_item("Slow")
    elsewhere = Milestone.objects.create(project=public_project, name="2.0")
    for bad in (
        {"estimate": -1},
        {"duplicate_of": item.pk},
        {"milestone": elsewhere.pk},
        {"title": ""},
    ):
        assert "errorlist" in change(client, item, **bad).text
    assert not item.changes.exists()


def test_items_are_found_by_key(client, make_item):
    make_item("Slow"), make_item("Broken")
    page = client.get("/admin/tracker/item/", {"q": "web-2"}).text
    assert ("Broken" in page, "Slow" in page) == (True, False)


def test_comments_go_through_the_actions(client, make_item):
    item = make_item("Slow")
    client.post("/admin/tracker/comment/add/", {"item": item.pk, "body": "First"})
    url = f"/admin/tracker/comment/{Comment.objects.get().pk}"
    client.post(f"{url}/change/", {"body": "Second"})
    assert Comment.objects.get().body == "Second"
    client.post(f"{url}/delete/", {"post": "yes"})
    assert [change.new for change in item.changes.all()] == ["edited", "deleted"]

import pytest

from tests.api.conftest import api_as
from tracker.api import schemas
from tracker.models import Item

FIELDS = {
    "title": "Nginx times out",
    "description": "Über 30 秒",
    "type": "task",
    "status": "open",
    "priority": "high",
    "owner": "jeff",
    "labels": ["a, b", "nginx"],
    "milestone": "2.0",
    "estimate": 1.5,
}


def test_a_created_item_reads_back_the_same(api):
    created = api.post("/api/items", {"project": "WEB", **FIELDS})
    assert created.status_code == 201
    assert created.json().items() >= {**FIELDS, "key": "WEB-1", "reporter": "jeff"}.items()
    assert api.get(created["Location"]).json() == created.json()


def test_an_item_has_the_documented_shape(api, make_item):
    make_item("Bug", original={"status": "Triage"})
    reply = api.post("/api/items/WEB-1/comments", {"body": "Seen"})
    assert reply.status_code == 201
    item = schemas.Item.model_validate(reply.json(), extra="forbid")
    assert [(each.author, each.body) for each in item.comments] == [("jeff", "Seen")]


def test_a_patch_changes_only_what_it_names_and_records_history(api, jeff, make_item):
    item = make_item("Bug", priority="high", status="qa", owner=jeff)
    reply = api.patch("/api/items/WEB-1", {"owner": None}).json()
    assert (reply["owner"], reply["priority"], reply["status"]) == (None, "high", "qa")
    assert item.changes.values_list("actor", "field").get() == (jeff.pk, "owner")


def test_an_item_that_was_read_can_be_sent_back(api, make_item):
    make_item("Bug")
    item = api.get("/api/items/WEB-1").json()
    assert api.patch("/api/items/WEB-1", {**item, "status": "qa"}).json()["status"] == "qa"


def test_delete_replies_with_the_item(api, jeff, make_item):
    make_item("Mistake", reporter=jeff)
    assert api.delete("/api/items/WEB-1").json()["title"] == "Mistake"
    assert api.get("/api/items/WEB-1").status_code == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"status": "opne"}', "in_progress"),
        ('{"title": ""}', "title"),
        ('{"title": 5}', "title"),
        ('{"title": "a\\u0000b"}', "U+0000"),
        ('{"title": "\\ud800"}', "U+D800"),
        ('{"\\ud800": 1}', ""),
        ('{"estimate": NaN}', "estimate"),
        ('{"estimate": 1e999}', "estimate"),
        ('{"labels": "ui"}', "list"),
        ('{"owner": "nobody"}', "nobody"),
        ('{"reporter": "ada"}', "reporter"),
        ('{"colour": "red"}', "colour"),
        ('{"title": ', "parse"),
        ("[" * 100_000, "parse"),
        ("[]", "body"),
        ("null", "body"),
        ("", "body"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_body_is_explained_and_changes_nothing(api, make_item, body, cause):
    item = make_item("Bug")
    reply = api.patch("/api/items/WEB-1", body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]
    assert Item.objects.get().updated == item.updated


@pytest.mark.parametrize("missing", ["project", "title"])
def test_a_new_item_needs_a_project_and_a_title(api, missing):
    body = {"project": "WEB", "title": "Bug"}
    del body[missing]
    reply = api.post("/api/items", body)
    assert (reply.status_code, missing in reply.json()["error"]) == (400, True)


def test_a_private_project_is_as_missing_as_any(otto, project):
    private, missing = (
        api_as(otto).post("/api/items", {"project": key, "title": "Hi"}) for key in ("WEB", "NO\0")
    )
    assert (private.status_code, private.json()) == (404, missing.json())


def test_a_viewer_cannot_write(vera, make_item):
    make_item("Bug")
    reply = api_as(vera).patch("/api/items/WEB-1", {"status": "closed"})
    assert (reply.status_code, "member" in reply.json()["error"]) == (403, True)

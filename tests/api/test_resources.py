"""Everything but searching and an item's own fields."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.api.conftest import api_as
from tracker import actions
from tracker.models import Item, Project


@pytest.fixture
def admin(ada):
    return api_as(ada)


def test_history_is_oldest_first_and_names_no_hidden_item(api, jeff, public_project, make_item):
    item, _ = make_item("Crash", project=public_project), make_item("Private")
    actions.edit_item(jeff, item, status="qa")
    actions.edit_item(jeff, item, related=["WEB-1"])
    changes = api.get("/api/items/PUB-1/history").json()["changes"]
    assert [each["field"] for each in changes] == ["status", "related"]
    assert changes[0] | {"created": 0} == {"created": 0, "actor": "jeff", "field": "status"} | {
        "old": "new",
        "new": "qa",
    }
    assert api_as(None).get("/api/items/PUB-1/history").json()["changes"] == changes[:1]


def test_comments_are_listed_reworded_and_deleted(api, admin, make_item):
    make_item("Crash")
    for body in ("One", "Two"):
        api.post(path := "/api/items/WEB-1/comments", {"body": body})
    page = api.get(path, {"offset": 1, "limit": 1}).json()
    assert (page["total"], [each["body"] for each in page["comments"]]) == (2, ["Two"])
    own = f"{path}/{page['comments'][0]['id']}"
    assert admin.patch(own, {"body": "Not hers"}).status_code == 403
    assert api.patch(own, {"body": "Reworded"}).json()["edited"]
    assert api.delete(own).json()["body"] == "Reworded"
    assert api.get(path).json()["total"] == 1


def test_links_are_read_from_both_ends(api, make_item):
    for title in "abc":
        make_item(title)
    api.patch("/api/items/WEB-2", {"parent": "WEB-1", "blocks": ["WEB-1"]})
    api.patch("/api/items/WEB-3", {"duplicate_of": "WEB-1"})
    assert api.get("/api/items/WEB-2/links").json()["parent"] == "WEB-1"
    assert api.get("/api/items/WEB-1/links").json() == {
        **dict.fromkeys(["parent", "duplicate_of"]),
        "children": ["WEB-2"],
        "duplicates": ["WEB-3"],
        "blocked_by": ["WEB-2"],
        "blocks": [],
        "related": [],
    }


def test_a_file_is_attached_downloaded_as_bytes_and_deleted(api, make_item):
    make_item("Crash")
    path, file = "/api/items/WEB-1/attachments", SimpleUploadedFile("página.html", b"<script>")
    made = Client.post(api, path, {"file": file}).json()
    assert api.get(path).json()["attachments"] == [made]
    assert (made["name"], made["size"]) == ("página.html", 8)
    reply = api.get(own := f"{path}/{made['id']}")
    assert (reply.content, reply["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert [api.delete(own).status_code, api.get(own).status_code] == [200, 404]
    assert api.post(path, {}).status_code == 400


def test_a_project_is_made_edited_and_deleted(root):
    api = api_as(root)
    made = api.post("/api/projects", {"key": "ops", "name": "Operations", "public": True}).json()
    assert made == {
        "key": "OPS",
        "name": "Operations",
        "public": True,
        "open_to_reports": False,
        "templates": {},
        "languages": [],
    }
    assert api.post("/api/projects", {"key": "OPS", "name": "Again"}).status_code == 400
    api.patch("/api/projects/OPS", {"templates": {"bug": "Steps"}})
    assert api.patch("/api/projects/OPS", {"templates": {"bug": "\ud800"}}).status_code == 400
    edited = api.patch("/api/projects/OPS", {"name": "Ops"}).json()
    assert edited == made | {"name": "Ops", "templates": {"bug": "Steps"}}
    api.patch("/api/projects/OPS", {"languages": ["de", "en"]})
    assert api.patch("/api/projects/OPS", {"languages": ["klingon"]}).status_code == 400
    edited = api.patch("/api/projects/OPS", {"name": "Ops"}).json()
    assert edited["languages"] == ["de", "en"]
    assert api_as(None).get("/api/projects").json() == {"total": 1, "projects": [edited]}
    assert api.delete("/api/projects/OPS").status_code == 400
    assert api.delete("/api/projects/OPS?confirm=OPS").status_code == 200
    assert not Project.objects.exists()


def test_roles_are_given_and_taken(admin, api, otto):
    def roles():
        members = admin.get("/api/projects/WEB/members").json()["members"]
        return {each["username"]: each["role"] for each in members}

    admin.put("/api/projects/WEB/members/otto", {"role": "viewer"}, "application/json")
    assert roles() == {"ada": "admin", "jeff": "member", "otto": "viewer"}
    assert [each["username"] for each in api.get("/api/people").json()["people"]] == [*roles()]
    assert api.delete("/api/projects/WEB/members/otto").status_code == 403
    api.delete("/api/projects/WEB/members/jeff")
    assert admin.delete("/api/projects/WEB/members/ada").status_code == 400  # The last admin.
    assert roles() == {"ada": "admin", "otto": "viewer"}


def test_a_milestone_is_made_closed_and_deleted(api):
    made = api.post("/api/projects/WEB/milestones", {"name": "2.0", "due": "2030-06-30"}).json()
    path = f"/api/milestones/{made['id']}"
    assert api.patch(path, {"closed": True}).json() == made | {"closed": True}
    assert api.patch(path, {"due": "soon", "closed": False}).status_code == 400
    edited = api.patch(path, {"name": "3.0", "due": None}).json()
    assert edited == made | {"name": "3.0", "due": None, "closed": True}
    assert api.get("/api/projects/WEB/milestones").json()["milestones"] == [edited]
    assert [api.delete(path).status_code for _ in range(2)] == [200, 404]


def test_a_label_is_coloured_merged_and_deleted(admin, make_item):
    item = make_item("Crash", labels=["ui", "ux"])
    ui, ux = (f"/api/labels/{each['id']}" for each in admin.get("/api/labels").json()["labels"])
    assert admin.patch(ui, {"colour": "red"}).json()["colour"] == "red"
    assert admin.patch(ux, {"name": "ui"}).status_code == 400
    assert admin.patch(ux, {"name": "ui", "merge": True}).json()["colour"] == "red"
    admin.delete(ui)
    assert not item.labels.exists()


def test_a_custom_field_is_defined_used_renamed_and_deleted(admin, make_item):
    make_item("Crash")
    made = admin.post(path := "/api/projects/WEB/fields", {"name": "sprint", "choices": ["1"]})
    admin.patch("/api/items/WEB-1", {"fields": {"sprint": "1"}})
    renamed = admin.patch(f"{path}/sprint", {"name": "cycle"}).json()
    expected = made.json() | {"name": "cycle", "title": "Cycle"}
    assert admin.get(path).json()["fields"] == [renamed] == [expected]
    assert admin.get("/api/items/WEB-1").json()["fields"] == {"cycle": "1"}
    assert [admin.delete(f"{path}/cycle").status_code for _ in range(2)] == [200, 404]


def test_a_search_is_saved_shared_and_deleted(api, vera):
    made = api.post("/api/searches", {"name": "Crashes", "query": "crash", "alerts": True}).json()
    path, reader = f"/api/searches/{made['id']}", api_as(vera)
    assert reader.get("/api/searches").json()["total"] == 0
    assert api.patch(path, {"project": "WEB"}).json() == made | {"project": "WEB"}
    assert reader.get("/api/searches").json()["total"] == 1
    assert api.patch(path, {"query": "status:opne"}).status_code == 400
    assert [each.delete(path).status_code for each in (reader, api)] == [404, 200]


def test_a_bulk_edit_changes_all_or_none_and_can_be_undone(api, make_item):
    def edit(**chosen):
        return api.post("/api/bulk-edits", {"changes": {"status": "qa"}} | chosen)

    for title in ("Crash", "Crashes", "Leak"):
        make_item(title)
    refusals = [edit(), edit(q="crash"), edit(q="crash", count=1), edit(keys=["WEB-1", "WEB-9"])]
    refusals.append(edit(keys=["WEB-1"], changes={"actor": "x"}))
    assert [each.status_code for each in refusals] == [400, 400, 409, 404, 400]
    made = edit(q="crash", count=2).json()
    assert edit(keys=["web-2", "WEB-3"]).json()["changed"] == 1
    assert api.post(f"/api/bulk-edits/{made['id']}/undo").json()["restored"] == 2
    assert [each.title for each in Item.objects.filter(status="qa")] == ["Leak"]

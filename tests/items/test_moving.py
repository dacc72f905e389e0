"""Moving an item to another project."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from tests.api.conftest import api_as
from tests.conftest import make_user
from tests.transfer.conftest import jsonl, load  # noqa: F401
from tracker import actions
from tracker.models import Item, Project, Role
from tracker.search_index import searcher_for


def keys(viewer, query):
    return [Item.objects.get(pk=pk).key for pk in searcher_for(viewer).search(f"{query} ").pks]


def test_it_keeps_everything_and_its_old_key_answers(client, ada, jeff, make_item, public_project):
    make_item("Taken", project=public_project)
    item, other = make_item("Moving"), make_item("Staying")
    actions.define_field(ada, item.project, "customer", "choices")
    actions.edit_item(jeff, item, milestone="2.0", fields={"customer": ["Acme"]}, blocks=["WEB-2"])
    actions.add_comment(jeff, other, "After WEB-1")
    api = api_as(jeff)
    before = api.get("/api/items/WEB-1").json()
    after = api.patch("/api/items/WEB-1", {"project": "pub"}).json()
    assert after | {"updated": 0} == before | {"key": "PUB-2", "updated": 0}
    assert api.get("/api/items/web-1").json() == after
    assert keys(jeff, "WEB-1")[0] == "PUB-2"
    assert keys(jeff, "project:PUB customer:acme milestone:2.0") == ["PUB-2"]
    assert keys(jeff, "blocked-by:WEB-1") == ["WEB-2"]
    assert Item.objects.get(pk=item.pk).milestone.project == public_project
    assert public_project.custom_fields.get().choices == ["Acme"]
    client.force_login(jeff)
    assert "mentioned this in" in client.get("/items/WEB-1").text
    assert 'href="/items/PUB-2" title="Moving' in client.get("/items/WEB-2").text
    assert make_item("Next").key == "WEB-3"


def test_an_old_key_is_for_those_who_may_see_the_item(
    client, jeff, otto, make_item, public_project
):
    actions.edit_item(jeff, make_item("Was public", project=public_project), project="WEB")
    actions.edit_item(jeff, make_item("Was private"), project="PUB")
    assert client.get("/items/PUB-1").status_code == 404
    assert keys(otto, "PUB-1") == []
    assert "WEB" not in client.get("/items/PUB-2").text


def test_a_number_in_its_text_still_means_the_same_item(client, jeff, make_item, public_project):
    make_item("Unrelated", project=public_project)
    make_item("Meant")
    item = actions.create_item(
        jeff, Project.objects.get(key="WEB"), title="A", description="Like #1"
    )
    actions.edit_item(jeff, item, project="PUB")
    actions.edit_item(jeff, item, description="Much like #1")
    client.force_login(jeff)
    assert 'href="/items/WEB-1" title="Meant' in client.get("/items/PUB-2").text


def test_a_bulk_move_is_undone_to_the_same_keys(jeff, make_item):
    pks = [make_item(title).pk for title in "abc"]
    edit = actions.bulk_edit(jeff, pks, project="PUB", milestone="Next")
    assert sorted(keys(jeff, "milestone:next")) == ["PUB-1", "PUB-2", "PUB-3"]
    actions.undo_bulk_edit(jeff, edit)
    assert sorted(keys(jeff, "no:milestone")) == ["WEB-1", "WEB-2", "WEB-3"]
    assert keys(jeff, "PUB-2") == ["WEB-2"]


def test_it_takes_the_member_role_in_both(project, public_project, make_item):
    wes, item = make_user("wes", Role.MEMBER, [project]), make_item("Bug")
    Project.objects.create(key="OPS", name="Hidden")
    with pytest.raises(PermissionDenied):
        actions.edit_item(wes, item, project="PUB")
    for key in ("OPS", "NONE"):
        with pytest.raises(ValidationError, match=f"There is no project {key}"):
            actions.edit_item(wes, item, project=key)


def test_a_value_that_does_not_fit_there_stops_the_move(ada, project, public_project, make_item):
    actions.define_field(ada, project, "size")
    actions.define_field(ada, public_project, "size", "number")
    item = actions.edit_item(ada, make_item("Bug"), fields={"size": "XL"})
    with pytest.raises(ValidationError, match="In PUB, size is of another kind"):
        actions.edit_item(ada, item, project="PUB")


def test_no_later_item_gets_an_old_key(root, project, public_project, make_item, load):  # noqa: F811
    actions.edit_item(root, make_item("Moved"), project="PUB")
    assert "different item" in load(jsonl({"key": "WEB-1", "title": "Another"})).refused[0]
    actions.delete_project(root, project)
    again = Project.objects.create(key="WEB", name="Again")
    assert actions.create_item(root, again, title="New").key == "WEB-2"


def test_a_confidential_item_makes_no_private_name_public(jeff, public_project, make_item):
    item = actions.edit_item(jeff, make_item("Bug", confidential=True), milestone="Takeover")
    with pytest.raises(ValidationError, match="would make “Takeover” public"):
        actions.edit_item(jeff, item, project="PUB")
    public_project.milestones.create(name="takeover")
    assert actions.edit_item(jeff, item, project="PUB").milestone.name == "takeover"


def test_a_new_owner_is_judged_in_the_new_project(jeff, public_project, make_item):
    make_user("pia", Role.MEMBER, [public_project])
    assert (
        actions.edit_item(jeff, make_item("Bug"), owner="pia", project="PUB").owner.username
        == "pia"
    )


def test_importing_a_deleted_project_again_leaves_what_moved_out(root, public_project, load):  # noqa: F811
    rows = jsonl({"key": "OLD-1", "title": "Moved"}, {"key": "OLD-2", "title": "Stayed"})
    load(rows)
    actions.edit_item(root, Item.objects.get(title="Moved"), project="PUB")
    actions.delete_project(root, Project.objects.get(key="OLD"))
    assert "1 deleted or moved" in load(rows).summary
    assert sorted(item.key for item in Item.objects.all()) == ["OLD-2", "PUB-1"]

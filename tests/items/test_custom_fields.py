"""Fields that a project's admins define."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from tests.api.conftest import api_as
from tests.items.test_forms import hidden_fields
from tests.transfer.conftest import jsonl, load  # noqa: F401
from tracker import actions
from tracker.actions import custom_fields
from tracker.models import Item
from tracker.search_index import searcher_for

EXAMPLES = {"choice": "Acme Ltd", "choices": ["Acme Ltd"], "number": -1.5, "date": "2027-03-01"}


def values():
    return [item.fields for item in Item.objects.order_by("pk")]


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_works_everywhere(client, ada, project, make_item, kind):
    client.force_login(ada)
    client.post("/projects/WEB/fields/new", {"name": "Größe 2", "kind": kind, "is_facet": "on"})
    api, value, name = api_as(ada), EXAMPLES[kind], "fields.größe_2"
    text = value[0] if kind == "choices" else str(value)
    for title in ("picker", "bulk", "api", "edit", "untouched"):
        make_item(title)

    assert client.get("/items/quick-edit", {"item": "WEB-1", "field": name}).status_code == 200
    client.post("/items/quick-edit", {"item": "WEB-1", "field": name, "value": text})
    form = hidden_fields(client.get("/items/bulk-edit", {"item": "WEB-2"}))
    undo = client.post("/items/bulk-edit", form | {"add_" * (kind == "choices") + name: text}).url
    assert api.patch("/api/items/WEB-3", {"fields": {"größe_2": value}}).status_code == 200
    client.post(
        "/items/WEB-4/edit",
        hidden_fields(client.get("/items/WEB-4/edit")) | {"title": "edit", name: text},
    )
    client.post("/items/new", {"project": "WEB", "title": "form", name: text})

    found = api.get("/api/search", {"q": f'größe_2:"{text}" sort:größe_2'}).json()
    assert [item["title"] for item in found["items"]] == ["picker", "bulk", "api", "edit", "form"]
    assert {repr(item["fields"]) for item in found["items"]} == {repr({"größe_2": value})}
    assert ("größe_2" in found["facets"]) == kind.startswith("choice")
    assert "größe 2" in client.get("/items/WEB-1").text.partition('class="change"')[2]
    assert "größe 2" in client.get(undo).text.lower()
    assert [each.label for each in searcher_for(ada).complete("größ")] == ["größe_2:"]

    client.post(undo)
    assert values()[1] == {}


def test_an_edit_changes_only_the_fields_that_it_names(ada, jeff, project, make_item):
    actions.define_field(ada, project, "sprint", "choices", choices=["S1"])
    actions.define_field(ada, project, "users", "number")
    item = actions.edit_item(jeff, make_item("Bug"), fields={"sprint": "s1", "users": 3})
    edit = actions.bulk_edit(jeff, [item.pk], add_fields={"sprint": ["S2"]})
    actions.edit_item(ada, item, fields={"users": None}, add_fields={"sprint": ["S3"]})
    assert values() == [{"sprint": ["S1", "S2", "S3"]}]
    actions.undo_bulk_edit(jeff, edit)
    assert values() == [{"sprint": ["S1", "S3"]}]
    assert project.custom_fields.first().choices == ["S1", "S3"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"nothing": "x"}, "no field “nothing”"),
        ({"users": "many"}, "must be a number"),
        ({"users": True}, "must be a number"),
        ({"stage": ["a", "b"]}, "takes one value"),
        ({"stage": [["a"]]}, "must be text"),
        ({"stage": "a\0"}, "cannot be stored"),
        ({"1": "a"}, "cannot name a field"),
        (["stage"], "must be an object"),
    ],
)
def test_a_wrong_value_is_refused(ada, project, make_item, given, message):
    actions.define_field(ada, project, "stage")
    actions.define_field(ada, project, "users", "number")
    with pytest.raises(ValidationError, match=message):
        actions.edit_item(ada, make_item("Bug"), fields=given)


@pytest.mark.parametrize("name", ["Status", "assignee", "is", "group", "closed", "number", "title"])
def test_a_name_that_a_query_already_has_is_refused(ada, project, name):
    with pytest.raises(ValidationError, match="already means something"):
        actions.define_field(ada, project, name)


def test_only_an_admin_defines_one(jeff, project):
    with pytest.raises(PermissionDenied):
        actions.define_field(jeff, project, "sprint")


@pytest.mark.parametrize("hidden_kind", EXAMPLES)
def test_one_name_is_one_filter_and_a_hidden_namesake_changes_nothing(
    ada, otto, project, public_project, make_item, hidden_kind
):
    actions.define_field(ada, project, "size", hidden_kind)
    actions.define_field(ada, public_project, "size", "number")
    actions.edit_item(ada, make_item("Hidden"), fields={"size": EXAMPLES[hidden_kind]})
    actions.edit_item(ada, make_item("Seen", project=public_project), fields={"size": 40})
    assert searcher_for(otto).counts(["size:>10 ", "size:<10 ", "has:size "]) == [1, 0, 1]
    assert searcher_for(ada).counts(["has:size ", "size:40 "]) == [2, 1]


def test_renaming_keeps_values_and_deleting_says_how_many_go(client, ada, project, make_item):
    field = actions.define_field(ada, project, "client", choices=["Unused"])
    actions.bulk_edit(ada, [make_item(t).pk for t in "ab"], fields={"client": "Acme"})
    client.force_login(ada)
    form = {"name": "Customer", "choices": "First", "choice-Acme": ""}
    client.post(f"/projects/WEB/fields/{field.pk}", form)
    assert values() == [{"customer": "Acme"}] * 2
    assert project.custom_fields.get().choices == ["First", "Acme"]
    assert searcher_for(ada).counts(["customer:acme ", "client:acme "]) == [2, 2]

    assert "2 items in WEB will lose" in client.get(f"/projects/WEB/fields/{field.pk}/delete").text
    client.post(f"/projects/WEB/fields/{field.pk}/delete")
    assert values() == [{}, {}]
    assert "removed the customer <b>Acme" in client.get("/items/WEB-1").text


def test_undo_spares_a_later_value_that_looks_like_another_kind(ada, jeff, project, make_item):
    actions.define_field(ada, project, "sprint")
    item = make_item("Bug")
    edit = actions.bulk_edit(ada, [item.pk], fields={"sprint": "2027-03-01"})
    actions.edit_item(jeff, item, fields={"sprint": "Backlog"})
    actions.undo_bulk_edit(ada, edit)
    assert values() == [{"sprint": "Backlog"}]


def test_undo_and_imports_follow_a_new_name(ada, project, load):  # noqa: F811
    def rows(*cycles):
        return jsonl(
            *(
                {"key": n, "title": f"Bug {n}", "fields": {"cycle": c}}
                for n, c in enumerate(cycles, 1)
            )
        )

    load(rows("a", "a"))
    edit = actions.bulk_edit(ada, [project.items.get(number=1).pk], fields={"cycle": "b"})
    actions.edit_field(ada, project.custom_fields.get(), "sprint", choices=[], is_facet=False)
    actions.undo_bulk_edit(ada, edit)
    load(rows("a", "c", "d"))
    assert values() == [{"sprint": each} for each in "acd"]


def test_a_name_beyond_ascii_is_renamed_and_deleted_however_its_values_were_written(ada, project):
    field = custom_fields.define_field(ada, project, "Größe")
    items = [actions.create_item(ada, project, title="x", fields={"größe": "L"}) for _ in range(3)]
    actions.bulk_edit(ada, [each.pk for each in items[1:]], fields={"größe": "XL"})
    custom_fields.edit_field(ada, field, "Maß", choices=[], is_facet=False)
    assert values() == [{"maß": "L"}, {"maß": "XL"}, {"maß": "XL"}]
    custom_fields.delete_field(ada, project.custom_fields.get())
    assert values() == [{}, {}, {}]

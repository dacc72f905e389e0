"""Everything that follows from a field's declaration does so for each field."""

import csv
import io

import pytest
from django.utils import timezone

from search.query.printer import quote
from tests.api.conftest import api_as
from tests.items.test_forms import hidden_fields
from tracker import fields, sql
from tracker.fields import DETAILS, FIELDS
from tracker.models import ApiToken, Item, Status
from tracker.search_index import FACETS

EXAMPLES = {
    "person": "jeff",
    "labels": ["a b"],
    "milestone": "2.0",
    "number": 1.5,
    "day": "2027-03-01",
    "item": "WEB-4",
    "items": ["WEB-4"],
}
# Moves have their own tests, and the item format has blocked_by as the other item's blocks.
TRIED = {name: field for name, field in DETAILS.items() if field.exported}


def example(field):
    if field.names:
        return field.form_field().clean(
            next(n for n in field.names if n != field.as_text(field.default))
        )
    return EXAMPLES[field.kind]


@pytest.mark.parametrize("field", TRIED.values(), ids=TRIED)
def test_a_field_works_everywhere(client, jeff, make_item, field):
    client.force_login(jeff)
    api, value, name = api_as(jeff), example(field), field.name
    text = field.as_text(value)
    pks = [make_item(title).pk for title in ("picker", "bulk", "api", "untouched")]

    assert client.get("/items/quick-edit", {"item": "WEB-1", "field": name}).status_code == 200
    client.post("/items/quick-edit", {"item": "WEB-1", "field": name, "value": text})
    form = hidden_fields(client.get("/items/bulk-edit", {"item": "WEB-2"}))
    undo = client.post("/items/bulk-edit", form | {field.inputs[:2][-1]: text}).url
    assert api.patch("/api/items/WEB-3", {name: value}).json()[name] == value
    client.post("/items/new", {"project": "WEB", "title": "form", name: text})

    found = api.get("/api/search", {"q": f"{field.filter}:{quote(text)} "}).json()
    assert {item["title"] for item in found["items"]} == {"picker", "bulk", "api", "form"}
    assert (field.filter in found["facets"]) == field.facet
    export = b"".join(client.get("/export?format=csv").streaming_content).decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(export)))[name] == text
    assert (
        name
        in api.get("/api/openapi.json").json()["components"]["schemas"]["ItemChanges"]["properties"]
    )
    assert 'class="change"' in client.get("/items/WEB-1").text

    client.post(undo)
    assert fields.read(pks, [field])[pks[1]][name] == field.default


def test_released_names_keep_their_places(client):
    header = b"".join(client.get("/export?format=csv").streaming_content).decode("utf-8-sig")
    assert header.replace('"', "").startswith(
        "key,title,type,status,priority,owner,reporter,labels,milestone,estimate,created,updated,"
        "description,comments,original,"
    )
    assert FACETS == (
        "status",
        "type",
        "priority",
        "owner",
        "label",
        "milestone",
        "project",
        "resolution",
    )


def test_prepared_queries_give_what_the_orm_gives(client, jeff, make_item):
    items = [
        make_item(
            title, labels=["ui"], owner=jeff, reporter=jeff, original={"a": "b"}, description="abc"
        )
        for title in "abc"
    ]
    items[0].comments.create(author=jeff, body="Seen")
    items[0].blocks.add(items[1])
    items[0].children.add(items[1])
    items[0].project.labels.create(name="bug", colour="red")
    jeff.first_name = "Jeff"
    jeff.save()
    client.force_login(jeff)
    token = ApiToken(user=jeff, last_used=timezone.now().date())
    token.issue()
    pks = [item.pk for item in items]
    paths = tuple(field.path for field in FIELDS.values() if field.column)
    arguments = {
        sql.projects: [jeff.pk],
        sql.reports: [jeff.pk, ["WEB"]],
        sql.projects_called: [jeff.pk, "website"],
        sql.people_called: ["jeff"],
        sql.item_columns: [jeff.pk, pks, paths],
        sql.labels_of: [pks, sql.LABEL_LOOK],
        sql.styled_labels: [jeff.pk, ["bug", "ui"]],
        sql.linked: [pks, (Item.blocks.through, "from_item", "to_item")],
        sql.open_blockers: [jeff.pk, pks],
        sql.comment_starts: [pks, 2],
        sql.session_data: [client.session.session_key, timezone.now()],
        sql.active_user: [jeff.pk],
        sql.token_holder: [token.digest],
    }
    assert set(arguments) == {each for each in vars(sql).values() if isinstance(each, sql.prepared)}
    for query, given in arguments.items():
        rows = sorted(map(tuple, query(*given)))
        assert rows
        assert rows == sorted(query.build(*given))


def test_inserted_rows_are_those_that_the_orm_would_store(project):
    row = {
        "project_id": project.pk,
        "title": "It’s %s",
        "description": "",
        "priority": "",
        "created": timezone.now(),
        "updated": timezone.now(),
        "original": {"a": "é"},
        "estimate": 2.0,
    }
    sql.insert(Item, [row | {"number": 1}])
    Item.objects.create(**row, number=2)
    first, second = ({**each, "id": 0, "number": 0} for each in Item.objects.values())
    assert first == second
    assert first["status"] == Status.NEW

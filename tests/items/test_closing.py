"""Closing dates, closers and resolutions."""

import re
from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests.api.conftest import api_as
from tracker import actions
from tracker.models import Item

THEN = datetime(2020, 5, 4, 3, 2, 1, tzinfo=UTC)


def closing(item):
    item = Item.objects.get(pk=item.pk)
    return item.status, item.resolution, item.closed, item.closer


def test_closing_is_dated_and_reopening_clears_it(jeff, make_item):
    item, before = make_item("Bug"), timezone.now()
    actions.edit_item(jeff, item, status="closed")
    assert (item.resolution, item.closer) == ("done", jeff) and item.closed >= before
    assert [change.field for change in item.changes.all()] == ["status"]
    actions.edit_item(jeff, item, status="qa")
    assert closing(item) == ("qa", "", None, None)


def test_a_resolution_closes_and_a_second_keeps_the_date(ada, jeff, make_item):
    item = actions.edit_item(jeff, make_item("Bug"), resolution="wontfix")
    when = item.closed
    actions.edit_item(ada, item, resolution="invalid")
    assert closing(item) == ("closed", "invalid", when, jeff)
    with pytest.raises(ValidationError, match="Only a closed item"):
        actions.edit_item(ada, item, resolution="done", status="open")


def test_a_duplicate_has_that_resolution_until_it_gets_another(jeff, make_item):
    original, item = make_item("First"), make_item("Second")
    assert actions.edit_item(jeff, item, duplicate_of=original.key).resolution == "duplicate"
    assert actions.edit_item(jeff, item, resolution="done").duplicate_of is None


def test_an_item_may_be_born_closed(jeff, project):
    item = actions.create_item(jeff, project, title="Done already", status="closed")
    assert (item.resolution, item.closer, bool(item.closed)) == ("done", jeff, True)


@pytest.mark.parametrize("known", [True, False])
def test_undoing_a_reopening_brings_back_the_closing_as_it_was(ada, jeff, make_item, known):
    was = {"resolution": "wontfix", "closed": THEN, "closer": ada} if known else {}
    item = make_item("Bug", status="closed", **was)
    before = closing(item)
    actions.undo_bulk_edit(jeff, actions.bulk_edit(jeff, [item.pk], status="open"))
    assert closing(item) == before


def test_undoing_a_closing_leaves_nothing_of_it(jeff, make_item):
    item = make_item("Bug")
    actions.undo_bulk_edit(jeff, actions.bulk_edit(jeff, [item.pk], resolution="invalid"))
    assert closing(item) == ("new", "", None, None)


def test_the_api_takes_back_what_it_gave_but_sets_no_date(jeff, make_item):
    api = api_as(jeff)
    make_item("Bug")
    assert {"closed", "closer", "resolution"}.isdisjoint(api.get("/api/items/WEB-1").json())
    closed = api.patch("/api/items/WEB-1", {"status": "closed"}).json()
    assert (closed["closer"], closed["resolution"]) == ("jeff", "done")
    assert api.patch("/api/items/WEB-1", {"closed": "2020-01-01T00:00:00Z"}).status_code == 400
    assert "closed" not in api.patch("/api/items/WEB-1", closed | {"status": "open"}).json()


def test_the_timeline_says_one_thing_of_a_reopening(client, jeff, make_item):
    item = make_item("Bug", status="closed", resolution="done", closed=THEN, closer=jeff)
    actions.edit_item(jeff, item, status="open")
    client.force_login(jeff)
    assert client.get("/items/WEB-1").text.count('class="change"') == 1


@pytest.mark.parametrize(
    "typed", ["2027-02-30", "soon", "20270301", "0001-01-01", 5, ["2027-03-01"]]
)
def test_a_due_date_must_be_a_date(jeff, make_item, typed):
    with pytest.raises(ValidationError, match="such as 2027-03-01"):
        actions.edit_item(jeff, make_item("Bug"), due=typed)


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("2027-03-04", ["2027-03-04"]),
        ("4 march 2027", ["2027-03-04"]),
        ("4/3/2027", ["2027-03-04", "2027-04-03"]),
        ("9" * 30, []),
    ],
)
def test_the_picker_offers_each_reading_of_a_date(client, jeff, make_item, typed, days):
    make_item("Bug")
    client.force_login(jeff)
    reply = client.get("/items/quick-edit", {"item": "WEB-1", "field": "due", "find": typed})
    assert re.findall('data-value="(.*?)"', reply.text) == days

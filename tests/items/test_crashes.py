"""One item for a crash, however often it is posted."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connections

from tests.api.conftest import api_as
from tests.conftest import make_user
from tracker import actions
from tracker.exports.streaming import export
from tracker.models import Item, Notification, Role
from tracker.search_index import searcher_for


def post(user, fingerprint="npe", project="WEB"):
    body = {"project": project, "title": "Crash", "fingerprint": fingerprint}
    reply = api_as(user).post("/api/items", body)
    return reply.status_code, *map(reply.json().get, ("key", "occurrences", "status"))


def test_it_is_counted_in_its_project_and_nobody_is_told(jeff, ada):
    assert post(jeff) == (201, "WEB-1", 1, "new")
    assert [post(ada), post(ada)] == [(200, "WEB-1", 2, "new"), (200, "WEB-1", 3, "new")]
    assert post(ada, project="PUB") == (201, "PUB-1", 1, "new")
    assert (Notification.objects.count(), Item.objects.get(occurrences=3).changes.count()) == (0, 0)


@pytest.mark.parametrize(("resolution", "status"), [("done", "new"), ("wontfix", "closed")])
def test_it_reopens_only_what_was_fixed(jeff, ada, resolution, status):
    post(jeff)
    actions.edit_item(jeff, Item.objects.get(), resolution=resolution)
    assert post(ada) == (200, "WEB-1", 2, status)
    assert jeff.notifications.count() == (status == "new")


def test_a_duplicate_that_comes_back_reopens_its_fixed_original(jeff, project, make_item):
    rita = make_user("rita", Role.REPORTER, [project])
    original = make_item("Cause", status="closed", resolution="done")
    post(rita)
    twin = make_item("Twin", status="closed", resolution="duplicate", duplicate_of=original)
    actions.edit_item(jeff, Item.objects.get(number=2), duplicate_of=twin.key)
    assert post(rita) == (200, "WEB-2", 2, "closed")
    assert Item.objects.get(number=1).status == "new"


def test_concurrent_posts_make_one(jeff, project):
    def report(_):
        try:
            return actions.create_item(jeff, project, title="Crash", fingerprint="npe").occurrences
        finally:
            connections.close_all()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(report, range(12))) == [*range(1, 13)]
    assert Item.objects.get().occurrences == 12


def test_a_hidden_item_with_it_does_not_exist_for_a_reporter(jeff, project):
    rita = make_user("rita", Role.REPORTER, [project])
    post(jeff)
    assert [post(rita), post(rita)] == [(201, "WEB-2", 1, "new"), (200, "WEB-2", 2, "new")]
    assert post(jeff) == (200, "WEB-1", 2, "new")


def test_two_items_cannot_be_given_the_same_by_an_edit_or_a_move(jeff, make_item, public_project):
    post(jeff), post(jeff, project="PUB")
    with pytest.raises(ValidationError, match="WEB-1 has that fingerprint"):
        actions.edit_item(jeff, make_item("Other"), fingerprint="npe")
    with pytest.raises(ValidationError, match="WEB-1 has the same fingerprint"):
        actions.edit_item(jeff, public_project.items.get(), project="WEB")


def test_it_filters_sorts_and_sums(jeff, make_item):
    for fingerprint in "abbbcc":
        post(jeff, fingerprint)
    make_item("No crash")
    searcher, numbers = searcher_for(jeff), dict(Item.objects.values_list("pk", "number"))

    def found(query):
        return [numbers[pk] for pk in searcher.search(query).pks]

    assert found("sort:occurrences-desc ") == [2, 3, 1, 4]
    assert found("occurrences:>1 sort:key-asc ") == [2, 3]
    assert found("no:occurrences ") == found("no:fingerprint ") == [4]
    assert found("fingerprint:C ") == [3]
    assert searcher.aggregate("", by="project", of="occurrences")[0].sum == 6


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_it_survives_an_export_and_an_import(jeff, tmp_path, form):
    post(jeff), post(jeff)
    (file := tmp_path / f"items.{form}").write_bytes(b"".join(export(None, "", form)))
    Item.objects.all().delete()
    call_command("import_items", file)
    assert post(jeff) == (200, "WEB-1", 3, "new")


def test_a_custom_field_from_before_keeps_its_name(jeff, project):
    project.custom_fields.create(name="occurrences", kind="number")
    item = actions.create_item(jeff, project, title="Old", fields={"occurrences": 7})
    assert searcher_for(None).search("occurrences:7 ").pks == [item.pk]

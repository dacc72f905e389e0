import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.items.test_forms import hidden_fields
from tracker import actions, limits
from tracker.actions import store
from tracker.models import Change, Item, Membership, Milestone, Notification, Role

URL = "/items/bulk-edit"


def statuses():
    return list(Item.objects.order_by("pk").values_list("status", flat=True))


def labels(item):
    return [label.name for label in item.labels.all()]


def test_it_changes_exactly_the_items_counted(client, jeff, make_item):
    make_item("nginx down"), make_item("nginx slow"), make_item("other")
    client.force_login(jeff)
    counted = client.get(URL, {"q": "nginx"})
    assert "Edit 2 items" in counted.text
    make_item("nginx arrived later")
    done = client.post(URL, hidden_fields(counted) | {"status": "qa"}, follow=True)
    assert "Changed 2 items" in done.text
    assert statuses() == ["qa", "qa", "new", "new"]


def test_corrected_words_are_shown_first(client, jeff, make_item):
    make_item("An exception")
    client.force_login(jeff)
    assert (
        "<b>exeption</b> also matched <b>exception</b>" in client.get(URL, {"q": "exeption "}).text
    )


def test_a_wrong_query_is_explained(client, jeff):
    client.force_login(jeff)
    assert "opne" in client.get(URL, {"q": "status:opne "}).text


def test_no_selection_is_not_everything(client, jeff, make_item):
    make_item("Slow")
    client.force_login(jeff)
    assert "Nothing to edit" in client.get(URL).text


def test_read_only_items_are_left_out_of_the_count(client, jeff, make_item, public_project):
    make_item("Mine"), make_item("Theirs", project=public_project)
    Membership.objects.filter(project=public_project).update(role=Role.VIEWER)
    client.force_login(jeff)
    page = client.get(URL, {"item": ["WEB-1", "PUB-1"]}).text
    assert "Edit 1 item<" in page
    assert "Left out: 1 item" in page


def test_fields_can_be_cleared(client, jeff, make_item):
    make_item("Slow", owner=jeff, priority="low", estimate=3)
    client.force_login(jeff)
    form = hidden_fields(client.get(URL, {"item": "WEB-1"}))
    client.post(URL, form | {"clear": ["owner", "priority"], "estimate": "0"})
    assert Item.objects.values_list("owner", "priority", "estimate").get() == (None, "", 0)


def test_a_form_is_good_only_for_the_person_who_counted(client, jeff, ada, make_item):
    make_item("Slow")
    client.force_login(jeff)
    form = hidden_fields(client.get(URL, {"item": "WEB-1"}))
    client.force_login(ada)
    assert client.post(URL, form | {"status": "qa"}).status_code == 400


def test_one_forbidden_item_stops_every_batch(jeff, make_item, public_project, monkeypatch):
    monkeypatch.setattr(store, "BATCH", 1)
    pks = [make_item("Mine").pk, make_item("Theirs", project=public_project).pk]
    Membership.objects.filter(project=public_project).delete()
    with pytest.raises(PermissionDenied):
        actions.bulk_edit(jeff, pks, status="qa")
    assert statuses() == ["new", "new"]


def test_too_many_items_are_refused(jeff):
    with pytest.raises(ValidationError, match="at most 50,000"):
        actions.bulk_edit(jeff, range(limits.BULK_EDIT_ITEMS + 1), status="qa")


def test_each_person_is_notified_once(jeff, ada, make_item):
    actions.bulk_edit(jeff, [make_item(title).pk for title in "abc"], owner="ada", status="open")
    assert [each.user for each in Notification.objects.all()] == [ada]
    assert Change.objects.filter(actor=jeff).count() == 6


def test_the_number_of_queries_does_not_grow_with_the_items(jeff, make_item, monkeypatch):
    monkeypatch.setattr("search.indexing.compaction.FEWEST_MERGED", 100)  # That has its own turns.

    def count(size):
        pks = [make_item("Slow", labels=["old"]).pk for _ in range(size)]
        with CaptureQueriesContext(connection) as queries:
            actions.bulk_edit(jeff, pks, owner="jeff", labels=[f"new{size}"], milestone=str(size))
        return len(queries)

    assert count(2) == count(12)


def test_undo_restores_each_items_own_values(jeff, ada, make_item):
    first = make_item("a", owner=ada, labels=["ui"], status="qa")
    second = actions.edit_item(jeff, make_item("b", labels=["db"]), duplicate_of=first.key)
    edit = actions.bulk_edit(
        jeff,
        [first.pk, second.pk],
        owner="jeff",
        status="open",
        add_labels=["db"],
        remove_labels=["ui"],
    )
    actions.undo_bulk_edit(jeff, edit)
    assert list(Item.objects.order_by("pk").values_list("owner", "status", "duplicate_of")) == [
        (ada.pk, "qa", None),
        (None, "closed", first.pk),
    ]
    assert (labels(first), labels(second)) == (["ui"], ["db"])


def test_undo_keeps_later_edits(jeff, ada, make_item):
    untouched, moved, reaffirmed = (make_item(title) for title in "abc")
    edit = actions.bulk_edit(
        jeff, [untouched.pk, moved.pk, reaffirmed.pk], status="qa", add_labels=["x"]
    )
    actions.edit_item(ada, moved, status="closed", add_labels=["later"])
    actions.edit_item(ada, reaffirmed, status="open", remove_labels=["x"])
    actions.edit_item(ada, reaffirmed, status="qa", add_labels=["x"])
    actions.undo_bulk_edit(jeff, edit)
    assert statuses() == ["new", "closed", "qa"]
    assert [labels(each) for each in (untouched, moved, reaffirmed)] == [[], ["later"], ["x"]]


def test_undo_does_not_reopen_what_was_since_marked_a_duplicate(jeff, make_item):
    original, copy = make_item("a"), make_item("b")
    edit = actions.bulk_edit(jeff, [copy.pk], status="closed")
    actions.edit_item(jeff, copy, duplicate_of=original.key)
    actions.undo_bulk_edit(jeff, edit)
    assert statuses() == ["new", "closed"]


def test_edits_undo_in_reverse_order_and_only_once(jeff, make_item):
    pks = [make_item("Slow").pk]
    first, second = (actions.bulk_edit(jeff, pks, status=status) for status in ("open", "qa"))
    actions.undo_bulk_edit(jeff, second)
    actions.undo_bulk_edit(jeff, first)
    assert statuses() == ["new"]
    with pytest.raises(ValidationError, match="already been undone"):
        actions.undo_bulk_edit(jeff, second)


def test_undo_passes_over_an_owner_who_no_longer_exists(jeff, ada, make_item):
    edit = actions.bulk_edit(jeff, [make_item("Slow", owner=ada).pk], owner="jeff", status="qa")
    ada.delete()
    actions.undo_bulk_edit(jeff, edit)
    assert Item.objects.values_list("owner", "status").get() == (jeff.pk, "new")


def test_undo_does_not_invent_a_milestone_that_was_renamed(jeff, make_item):
    item = actions.edit_item(jeff, make_item("Slow"), milestone="2.0")
    edit = actions.bulk_edit(jeff, [item.pk], milestone="3.0")
    Milestone.objects.filter(name="2.0").update(name="2.1")
    actions.undo_bulk_edit(jeff, edit)
    assert sorted(Milestone.objects.values_list("name", flat=True)) == ["2.1", "3.0"]


def test_a_milestone_in_another_case_is_the_same_one(jeff, project, make_item):
    first = actions.create_item(jeff, project, title="a", milestone="Beta")
    second = actions.create_item(jeff, project, title="b", milestone="BETA")
    third = actions.edit_item(jeff, make_item("c"), milestone="old")
    edit = actions.bulk_edit(jeff, [first.pk, second.pk, third.pk], milestone="beta")
    assert edit.changed == 1
    assert set(Item.objects.values_list("milestone__name", flat=True)) == {"Beta"}

    actions.undo_bulk_edit(jeff, edit)
    assert Item.objects.get(pk=third.pk).milestone.name == "old"


def test_undo_needs_the_role_that_the_edit_needed(jeff, make_item):
    edit = actions.bulk_edit(jeff, [make_item("Slow").pk], status="qa")
    Membership.objects.all().delete()
    with pytest.raises(PermissionDenied):
        actions.undo_bulk_edit(jeff, edit)
    assert statuses() == ["qa"]


def test_others_cannot_see_or_undo_a_bulk_edit(client, jeff, ada, make_item):
    url = actions.bulk_edit(jeff, [make_item("Slow").pk], status="qa").get_absolute_url()
    client.force_login(ada)
    assert (client.get(url).status_code, client.post(url).status_code) == (404, 404)

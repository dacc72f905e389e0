import threading

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection

from tracker import actions, limits
from tracker.models import Change, Item, Notification


def history(item):
    return list(item.changes.values_list("field", "old", "new"))


def labels(item):
    return sorted(item.labels.values_list("name", flat=True))


def test_creating_stores_every_field(jeff, ada, project):
    item = actions.create_item(
        jeff,
        project,
        title=" Slow\nsearch ",
        type="task",
        priority="high",
        owner="ada",
        labels=["a,b", "ui"],
        milestone="2.0",
        estimate=2,
    )
    item = Item.objects.get(pk=item.pk)
    assert (item.key, item.title, item.type, item.priority) == (
        "WEB-1",
        "Slow search",
        "task",
        "high",
    )
    assert (item.reporter, item.owner, item.milestone.name, item.estimate) == (jeff, ada, "2.0", 2)
    assert labels(item) == ["a,b", "ui"]


def test_editing_records_only_what_changed(jeff, make_item):
    item = make_item("Slow", labels=["ui"], priority="low")
    before = item.updated
    actions.edit_item(jeff, item, title="Slow", priority=None, owner="jeff", labels=["db"])
    assert history(item) == [
        ("priority", "low", None),
        ("owner", None, "jeff"),
        ("labels", ["ui"], ["db"]),
    ]
    assert item.updated > before
    assert item.changes.first().actor == jeff


def test_an_edit_that_changes_nothing_leaves_no_trace(jeff, make_item):
    item = make_item("Slow")
    before = item.updated
    actions.edit_item(jeff, item, title="Slow", priority=None, labels=[], estimate=None)
    assert (item.updated, history(item)) == (before, [])


def test_a_stale_copy_does_not_undo_another_edit(jeff, ada, make_item):
    item = make_item("Slow")
    stale = Item.objects.get()
    actions.edit_item(ada, item, status="qa")
    actions.edit_item(jeff, stale, priority="low")
    assert (stale.status, stale.priority) == ("qa", "low")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", " "),
        ("title", None),
        ("title", "x" * 1001),
        ("title", "a\0b"),
        ("description", "\ud800"),
        ("description", 5),
        ("status", "done"),
        ("status", []),
        ("type", None),
        ("priority", "urgent"),
        ("estimate", float("nan")),
        ("estimate", -1),
        ("estimate", 10**400),
        ("estimate", True),
        ("labels", "ui"),
        ("labels", [None]),
        ("owner", "nobody"),
        ("milestone", "\0"),
        ("duplicate_of", "WEB-" + "9" * 19),
        ("number", 7),
        ("actor", "ada"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_value_is_refused_by_name_and_nothing_is_written(jeff, make_item, field, value):
    item = make_item("Slow")
    with pytest.raises(ValidationError) as refusal:
        actions.edit_item(jeff, item, **{"add_labels": ["ui"], field: value})
    assert list(refusal.value.message_dict) == [field]
    assert (history(item), labels(item)) == ([], [])


def test_a_text_past_the_limit_is_refused(jeff, make_item):
    with pytest.raises(ValidationError, match="the limit is 10,000,000"):
        actions.add_comment(jeff, make_item("Slow"), "x" * (limits.TEXT_LENGTH + 1))


def test_only_members_write_even_in_a_public_project(vera, otto, public_project, make_item):
    item = make_item("Slow", project=public_project)
    for actor in (vera, otto, AnonymousUser()):
        for attempt in (
            lambda actor: actions.create_item(actor, public_project, title="New"),
            lambda actor: actions.edit_item(actor, item, status="qa"),
            lambda actor: actions.add_comment(actor, item, "Hello"),
            lambda actor: actions.bulk_edit(actor, [item.pk], status="qa"),
            lambda actor: actions.delete_item(actor, item),
        ):
            with pytest.raises(PermissionDenied):
                attempt(actor)


def test_a_stranger_is_refused_as_owner_like_a_name_that_does_not_exist(jeff, otto, make_item):
    with pytest.raises(ValidationError, match="Nobody in WEB is called “otto”"):
        actions.edit_item(jeff, make_item("Slow"), owner="otto")


def test_members_delete_their_own_items_and_admins_any(jeff, ada, make_item):
    others = make_item("Theirs")
    with pytest.raises(PermissionDenied):
        actions.delete_item(jeff, others)
    actions.delete_item(jeff, make_item("Mine", reporter=jeff))
    actions.delete_item(ada, others)
    assert not Item.objects.exists()


def test_writing_to_an_item_deleted_meanwhile_is_refused(jeff, make_item):
    item = make_item("Slow")
    Item.objects.all().delete()
    with pytest.raises(ValidationError, match="WEB-1 has been deleted"):
        actions.add_comment(jeff, item, "Too late")


def test_a_duplicate_is_closed_and_reopening_clears_the_link(jeff, make_item):
    original, copy = make_item("Slow"), make_item("Sluggish")
    actions.edit_item(jeff, copy, duplicate_of="web-1")
    assert (copy.status, copy.duplicate_of) == ("closed", original)
    actions.edit_item(jeff, copy, status="open")
    assert copy.duplicate_of is None


def test_duplicates_cannot_form_a_circle(jeff, make_item):
    first, second, third = (make_item(title) for title in "abc")
    actions.edit_item(jeff, second, duplicate_of=first.key)
    actions.edit_item(jeff, third, duplicate_of=second.key)
    for item in (first, second, third):
        with pytest.raises(ValidationError, match="duplicate of"):
            actions.edit_item(jeff, first, duplicate_of=item.key)


def test_editing_a_text_notifies_only_newly_mentioned_people(jeff, ada, vera, make_item):
    item = make_item("Slow", description="Ask @ada. Or `@vera`")
    actions.edit_item(jeff, item, description="Ask @ada, or @vera")
    assert [each.user for each in Notification.objects.all()] == [vera]


def test_concurrent_edits_lose_nothing_and_history_is_a_chain(jeff, make_item):
    item = make_item("Slow")

    def add_labels(worker):
        try:
            for step in range(5):
                actions.edit_item(jeff, Item.objects.get(), add_labels=[f"{worker}{step}"])
        finally:
            connection.close()

    threads = [threading.Thread(target=add_labels, args=[worker]) for worker in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    changes = list(Change.objects.order_by("pk"))
    assert len(labels(item)) == 20
    assert [change.old for change in changes[1:]] == [change.new for change in changes[:-1]]

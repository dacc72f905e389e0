"""However a row is written, the next search sees it."""

import json
from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F

from search.indexing import audit
from search.models import PendingChange
from tracker.models import Change, Comment, Item, Label, Milestone, Project, User
from tracker.search_index import item_index

Link = Item.labels.through


@pytest.fixture
def rows(make_item, project, jeff, ada):
    milestone = Milestone.objects.create(project=project, name="v1")
    one = make_item("one", labels=["ios"], owner=jeff, milestone=milestone, estimate=1)
    Change.objects.create(item=one, actor=jeff, field="title")
    return SimpleNamespace(
        one=one,
        two=make_item("two"),
        comment=Comment.objects.create(item=one, author=ada, body="zebra"),
        label=Label.objects.get(),
        milestone=milestone,
        project=project,
        jeff=jeff,
        ada=ada,
    )


def changed(row, **values):
    for name, value in values.items():
        setattr(row, name, value)
    return row


def upsert(row, field):
    type(row).objects.bulk_create(
        [row], update_conflicts=True, update_fields=[field], unique_fields=["pk"]
    )


def new_item(r):
    return Item(project=r.project, number=9, title="new")


# Each has a write, and a query with the titles that it finds only after that write.
WRITES = {
    "save": (lambda r: changed(r.two, description="kiwi").save(), "kiwi", "two"),
    "save some fields": (
        lambda r: changed(r.two, owner=r.ada).save(update_fields=["owner_id"]),
        "owner:ada",
        "two",
    ),
    "delete": (lambda r: r.one.delete(), "", "two"),
    "queryset delete": (lambda r: Item.objects.filter(title="one").delete(), "", "two"),
    "cascade": (lambda r: r.project.delete(), "", ""),
    "update": (lambda r: Item.objects.filter(status="new").update(status="qa"), "state:new", ""),
    "update with F": (
        lambda r: Item.objects.update(estimate=F("estimate") + 1),
        "estimate:2",
        "one",
    ),
    "update across a join": (
        lambda r: Item.objects.filter(labels__name="ios").update(type="task"),
        "type:task",
        "one",
    ),
    "bulk_create": (lambda r: Item.objects.bulk_create([new_item(r)]), "new ", "new"),
    "bulk_create ignoring conflicts": (
        lambda r: Item.objects.bulk_create([new_item(r)], ignore_conflicts=True),
        "new ",
        "new",
    ),
    "upsert": (lambda r: upsert(changed(r.two, status="qa"), "status"), "status:qa", "two"),
    "bulk_update": (
        lambda r: Item.objects.bulk_update([changed(r.two, status="qa")], ["status"]),
        "status:qa",
        "two",
    ),
    "reverse add": (lambda r: r.ada.owned.add(r.two), "owner:ada", "two"),
    "reverse remove": (lambda r: r.jeff.owned.remove(r.one), "has:owner", ""),
    "reverse clear": (lambda r: r.milestone.items.clear(), "has:milestone", ""),
    "add a label": (lambda r: r.two.labels.add(r.label), "label:ios", "one two"),
    "remove a label": (lambda r: r.one.labels.remove(r.label), "label:ios", ""),
    "clear labels": (lambda r: r.one.labels.clear(), "label:ios", ""),
    "add to a label": (lambda r: r.label.items.add(r.two), "label:ios", "one two"),
    "set a label's items": (lambda r: r.label.items.set([r.two]), "label:ios", "two"),
    "clear a label": (lambda r: r.label.items.clear(), "label:ios", ""),
    "create a link": (lambda r: Link.objects.create(item=r.two, label=r.label), "ios", "one two"),
    "get_or_create a link": (
        lambda r: Link.objects.get_or_create(item=r.two, label=r.label),
        "ios",
        "one two",
    ),
    "save a link": (lambda r: Link(item=r.two, label=r.label).save(), "ios", "one two"),
    "move a link": (lambda r: changed(Link.objects.get(), item=r.two).save(), "ios", "two"),
    "update links": (lambda r: Link.objects.update(item=r.two), "label:ios", "two"),
    "delete a link": (lambda r: Link.objects.get().delete(), "label:ios", ""),
    "delete links": (lambda r: Link.objects.all().delete(), "label:ios", ""),
    "rename a label": (lambda r: changed(r.label, name="mac").save(), "label:mac mac", "one"),
    "update labels": (lambda r: Label.objects.update(name="mac"), "label:mac", "one"),
    "delete a label": (lambda r: r.label.delete(), "has:label", ""),
    "rename a person": (lambda r: changed(r.jeff, username="jo").save(), "updater:jo", "one"),
    "delete an owner": (lambda r: r.jeff.delete(), "has:owner", ""),
    "delete a commenter": (
        lambda r: User.objects.filter(pk=r.ada.pk).delete(),
        "has:commenter",
        "",
    ),
    "rename a milestone": (lambda r: changed(r.milestone, name="v2").save(), "milestone:v2", "one"),
    "upsert a milestone": (
        lambda r: upsert(changed(r.milestone, name="v2"), "name"),
        "milestone:v2",
        "one",
    ),
    "delete a milestone": (lambda r: r.milestone.delete(), "has:milestone", ""),
    "rename a project": (lambda r: Project.objects.filter(key="WEB").update(key="W"), "W-2", "two"),
    "comment": (lambda r: r.two.comments.create(body="kiwi"), "kiwi comments:1", "two"),
    "edit a comment": (lambda r: changed(r.comment, body="kiwi").save(), "zebra", ""),
    "move a comment": (lambda r: changed(r.comment, item=r.two).save(), "zebra", "two"),
    "move comments": (lambda r: r.two.comments.add(r.comment), "zebra", "two"),
    "upsert a comment": (lambda r: upsert(changed(r.comment, item=r.two), "item"), "zebra", "two"),
    "delete a comment": (lambda r: r.comment.delete(), "zebra", ""),
    "history": (lambda r: r.two.changes.create(actor=r.jeff), "updater:jeff", "one two"),
}


@pytest.mark.parametrize("name", WRITES)
def test_a_write_is_found_once_it_commits(name, rows, titles):
    write, query, expected = WRITES[name]
    assert sorted(titles(query)) != expected.split()
    write(rows)
    assert sorted(titles(query)) == expected.split()
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("name", ["save", "cascade", "update", "bulk_create", "rename a label"])
def test_a_rollback_leaves_no_trace(name, rows, titles, searcher):
    write, query, _ = WRITES[name]
    before = titles(query)
    with suppress(InterruptedError), transaction.atomic():
        write(rows)
        searcher.search(query)
        raise InterruptedError
    assert not PendingChange.objects.exists()
    assert titles(query) == before
    assert audit.differences(item_index) == []


def test_a_rolled_back_savepoint_spares_the_rest(make_item, titles):
    with transaction.atomic():
        with suppress(InterruptedError), transaction.atomic():
            make_item("lost")
            raise InterruptedError
        make_item("kept")
    assert not PendingChange.objects.exists()
    assert titles("") == ["kept"]


def test_signing_in_reindexes_nothing(rows):
    with transaction.atomic():
        rows.jeff.save(update_fields=["last_login"])
        changed(rows.jeff, email="new@example.com").save()
        assert not PendingChange.objects.exists()


def test_loaddata_in_any_order(project, titles, tmp_path):
    item = {"project": project.pk, "number": 1, "title": "loaded", "labels": [5], "owner": 5}
    fixture = [
        {"model": "tracker.comment", "pk": 5, "fields": {"item": 5, "body": "zebra"}},
        {"model": "tracker.item", "pk": 5, "fields": item},
        {"model": "tracker.label", "pk": 5, "fields": {"name": "ios"}},
        {"model": "tracker.user", "pk": 5, "fields": {"username": "kim"}},
    ]
    (path := tmp_path / "fixture.json").write_text(json.dumps(fixture))
    call_command("loaddata", path)
    assert titles("zebra label:ios owner:kim") == ["loaded"]
    fixture[2]["fields"]["name"] = "mac"
    path.write_text(json.dumps(fixture[2:3]))
    call_command("loaddata", path)
    assert titles("label:mac") == ["loaded"]


def test_the_admin_action_mends_a_write_by_raw_sql(rows, titles, client, root):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tracker_item SET status = 'qa'")
    client.force_login(root)
    chosen = {"action": "reindex_selected", "_selected_action": [rows.two.pk]}
    assert "Reindexed 1 item." in client.post("/admin/tracker/item/", chosen, follow=True).text
    assert titles("status:qa") == ["two"]

"""What a receiver hears of each way of writing items, and that the index hears the same."""

import json
from contextlib import contextmanager, suppress
from datetime import date
from types import SimpleNamespace

import pytest
from django.db.models.signals import m2m_changed, post_save, pre_save
from django.forms import model_to_dict

from search.indexing import audit
from search.models import PendingChange
from search.tracking import bulk_write
from tests.api.conftest import api_as
from tests.integrations.forges import ADDRESS, GitHub
from tracker import actions
from tracker.importers.load.run import import_files
from tracker.importers.options import Options
from tracker.markdown import checklists
from tracker.models import Comment, Item, Label
from tracker.search_index import item_index, searcher_for

ItemLabel = Item.labels.through
CHECKLIST = "- [ ] test"
BOX = checklists.name_of(0, CHECKLIST)


@contextmanager
def connected(signal, receiver, sender=None):
    signal.connect(receiver, sender)
    try:
        yield
    finally:
        signal.disconnect(receiver, sender)


@contextmanager
def listening():
    heard = SimpleNamespace(before=[], saves=[], links=[], bulk=[])

    def before_save(instance, **_):
        heard.before.append(columns(instance))

    def after_save(instance, created, update_fields, **_):
        assert columns(instance) == columns(Item.objects.get(pk=instance.pk)) == heard.before[-1]
        heard.saves.append((instance.key, created, update_fields))

    def on_links(sender, action, pk_set, **_):
        if action.startswith("post_"):
            heard.links.append((sender, action, pk_set))

    def on_bulk_write(rows, fields, **_):
        heard.bulk.append((sorted(rows.values_list("number", "status")), fields and {*fields}))

    with (
        connected(pre_save, before_save, Item),
        connected(post_save, after_save, Item),
        connected(m2m_changed, on_links),
        connected(bulk_write, on_bulk_write, Item),
    ):
        yield heard
    assert len(heard.before) == len(heard.saves)
    assert audit.differences(item_index) == []


def columns(item):
    return model_to_dict(item, exclude=["id", "labels", "blocks", "related"]) | {"key": item.key}


def label(name, project="WEB"):
    return Label.objects.get(name=name, project__key=project).pk


def count(query):
    return searcher_for(None).count(query)


@pytest.fixture
def w(client, root, ada, project, tmp_path):
    """Two items, and the ways in."""

    def mcp(name, **arguments):
        call = {"name": name, "arguments": arguments}
        api.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

    def load(*records):
        (path := tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, records)))
        assert not import_files([(path.name, path)], Options(), lambda *_: None).errors

    client.force_login(root)
    api = api_as(ada)
    project.labels.create(name="new")
    return SimpleNamespace(
        item=actions.create_item(ada, project, title="Slow", description=CHECKLIST, labels=["old"]),
        other=actions.create_item(ada, project, title="Other"),
        github=GitHub(project.repositories.create(url=ADDRESS)),
        post=client.post,
        api=api,
        mcp=mcp,
        load=load,
        ada=ada,
        project=project,
    )


FORM = {"title": "Slow", "description": CHECKLIST, "type": "bug", "status": "new"}
CREATIONS = {
    "page": lambda w: w.post("/items/new", FORM | {"project": "WEB", "labels": "new"}),
    "API": lambda w: w.api.post("/api/items", {"project": "WEB", "title": "x", "labels": ["new"]}),
    "MCP": lambda w: w.mcp("create_item", project="WEB", title="x", labels=["new"]),
    "admin": lambda w: w.post(
        "/admin/tracker/item/add/", FORM | {"project": w.project.pk, "labels": [label("new")]}
    ),
    "Python": lambda w: actions.create_item(
        w.ada, w.project, title="x", labels=["new"], due="2030-01-02", owner="ada", milestone="v1"
    ),
}
RELABELLINGS = {
    "page": lambda w: w.post("/items/WEB-1/edit", FORM | {"labels": "new"}),
    "board": lambda w: w.post(
        "/items/quick-edit",
        {"item": "WEB-1", "field": "labels", "value": "new", "instead_of": "old"},
    ),
    "API": lambda w: w.api.patch("/api/items/WEB-1", {"labels": ["new"]}),
    "MCP": lambda w: w.mcp("edit_item", key="WEB-1", add_labels=["new"], remove_labels=["old"]),
    "admin": lambda w: w.post(
        f"/admin/tracker/item/{w.item.pk}/change/", FORM | {"labels": [label("new")]}
    ),
    "Python": lambda w: actions.edit_item(w.ada, w.item, labels=["new"]),
}
# Each has an edit, and the columns that it writes besides `updated`.
EDITS = {
    "page": (
        lambda w: w.post("/items/WEB-1/edit", FORM | {"labels": "old", "title": "Fast"}),
        "title",
    ),
    "quick edit": (
        lambda w: w.post("/items/quick-edit", {"item": "WEB-1", "field": "status", "value": "qa"}),
        "status",
    ),
    "API": (lambda w: w.api.patch("/api/items/WEB-1", {"owner": "ada"}), "owner"),
    "MCP": (lambda w: w.mcp("edit_item", key="WEB-1", priority="high"), "priority"),
    "admin": (
        lambda w: w.post(
            f"/admin/tracker/item/{w.item.pk}/change/",
            FORM | {"labels": [label("old")], "type": "task"},
        ),
        "type",
    ),
    "Git": (lambda w: w.github.push("Fixes WEB-1"), "status resolution closed"),
    "Python": (
        lambda w: actions.edit_item(w.ada, w.item, due="2030-01-02", description="@ada"),
        "due description",
    ),
    "tick": (
        lambda w: w.post("/items/WEB-1/tick", {"box": BOX, "ticked": "true"}),
        "description markup",
    ),
    "comment": (lambda w: w.post("/items/WEB-1/comments", {"body": "Hello @ada"}), ""),
}


@pytest.mark.parametrize("way", CREATIONS)
def test_creating_an_item_saves_it_and_adds_its_labels(w, way):
    with listening() as heard:
        CREATIONS[way](w)
    assert (heard.saves, heard.bulk) == ([("WEB-3", True, None)], [])
    assert heard.links == [(ItemLabel, "post_add", {label("new")})]


@pytest.mark.parametrize("way", EDITS)
def test_an_edit_saves_the_columns_that_change(w, way):
    edit, names = EDITS[way]
    with listening() as heard:
        edit(w)
    assert heard.saves == [("WEB-1", False, {"updated", *names.split()})]
    assert heard.links == heard.bulk == []


@pytest.mark.parametrize("way", RELABELLINGS)
def test_labels_change_through_their_manager(w, way):
    with listening() as heard:
        RELABELLINGS[way](w)
    assert (heard.saves, heard.bulk) == ([("WEB-1", False, {"updated"})], [])
    assert heard.links == [
        (ItemLabel, "post_remove", {label("old")}),
        (ItemLabel, "post_add", {label("new")}),
    ]


@pytest.mark.parametrize("name", ["blocks", "blocked_by", "related"])
def test_links_change_through_their_managers(w, name):
    with listening() as heard:
        actions.edit_item(w.ada, w.item, **{name: ["WEB-2"]})
        actions.edit_item(w.ada, w.item, **{name: []})
    table, other = getattr(Item, name).through, {w.other.pk}
    assert heard.links == [(table, "post_add", other), (table, "post_remove", other)]


def test_a_move_is_one_save(w):
    with listening() as heard:
        actions.edit_item(w.ada, w.item, project="PUB")
    assert heard.saves == [
        ("PUB-1", False, {"updated", "project", "number", "milestone", "fields"})
    ]
    assert heard.links == [
        (ItemLabel, "post_remove", {label("old")}),
        (ItemLabel, "post_add", {label("old", "PUB")}),
    ]


def test_undoing_an_edit_of_one_item_saves_it(w):
    edit = actions.bulk_edit(w.ada, [w.item.pk], status="qa", add_labels=["new"])
    with listening() as heard:
        actions.undo_bulk_edit(w.ada, edit)
    assert (heard.saves, heard.bulk) == ([("WEB-1", False, {"updated", "status"})], [])
    assert heard.links == [(ItemLabel, "post_remove", {label("new")})]


def test_what_happens_to_a_comment_saves_its_item_as_it_now_is(w):
    actions.edit_item(w.ada, Item.objects.get(pk=w.item.pk), title="Newer than w.item")
    bodies = []

    def on_comment(instance, **_):
        bodies.append(instance.body)

    with listening() as heard, connected(post_save, on_comment, Comment):
        comment = actions.add_comment(w.ada, w.item, CHECKLIST)
        actions.tick(w.ada, w.item, comment, BOX, True)
        actions.edit_comment(w.ada, comment, "Done")
        actions.delete_comment(w.ada, comment)
    assert heard.saves == [("WEB-1", False, {"updated"})] * 4
    assert bodies == [CHECKLIST, "- [x] test", "Done"]


def test_an_edit_that_changes_nothing_sends_nothing(w):
    with listening() as heard:
        actions.edit_item(w.ada, w.item, title="Slow", labels=["old"])
    assert heard.saves == heard.links == heard.bulk == []


def test_a_bulk_edit_and_its_undo_send_bulk_write(w):
    with listening() as heard:
        edit = actions.bulk_edit(w.ada, [w.item.pk, w.other.pk], status="qa", labels=["new"])
        assert count("status:qa label:new updater:ada") == 2
        actions.undo_bulk_edit(w.ada, edit)
    assert heard.saves == heard.links == []
    assert heard.bulk == [
        ([(1, "qa"), (2, "qa")], {"updated", "status"}),
        ([(1, "new"), (2, "new")], {"updated", "status"}),
    ]


def test_an_import_sends_bulk_write_even_for_one_item(w):
    record = {"key": "WEB-7", "title": "Imported", "status": "open", "labels": ["new"]}
    comment = {"author": "ada", "created": "2020-01-01T00:00:00Z", "body": "zebra @ada"}
    with listening() as heard:
        w.load(record)
        w.load(record | {"status": "qa", "comments": [comment]})
    assert heard.saves == heard.links == []
    assert heard.bulk == [([(7, "open")], None), ([(7, "qa")], {"updated", "status"})]
    assert count("zebra mentions:ada label:new") == 1


def test_a_receiver_may_label_and_edit_the_item(w):
    def triage(instance, update_fields, **_):
        if update_fields and "status" in update_fields:
            instance.labels.add(w.project.labels.create(name="triaged"))
            actions.edit_item(None, instance, due="2030-01-02")

    with connected(post_save, triage, Item):
        actions.edit_item(w.ada, w.item, status="qa", labels=["new"])
    assert (w.item.due, count("label:triaged label:new -label:old")) == (date(2030, 1, 2), 1)
    assert [each.field for each in w.item.changes.all()] == ["status", "labels", "due"]
    assert audit.differences(item_index) == []


def test_a_receiver_that_searches_and_then_fails_leaves_no_trace(w):
    def refuse(**_):
        assert count("status:qa") == 0
        raise InterruptedError

    PendingChange.objects.create(name=item_index.name, key=w.item.pk, paths="")
    with connected(post_save, refuse, Item), suppress(InterruptedError):
        actions.edit_item(w.ada, w.item, status="qa")
    assert (count("status:qa"), w.item.changes.count()) == (0, 0)
    assert audit.differences(item_index) == []

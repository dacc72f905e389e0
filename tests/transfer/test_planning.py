"""Closings, due dates, links and custom fields, in and out."""

import pytest

from tests.transfer.conftest import jsonl, only, stored
from tracker import actions
from tracker.exports.streaming import export
from tracker.models import Change, CustomField, Item, Project

PLANNED = [
    {
        "key": "WEB-1",
        "title": "First",
        "status": "closed",
        "closed": "2024-03-02T10:00:00Z",
        "closer": "kim",
        "resolution": "wontfix",
        "parent": "WEB-3",
        "blocks": ["OPS-1", "WEB-3"],
        "fields": {"customer": ["Acme", "B, C"], "users": 40, "ships": "2027-01-02", "stage": "=x"},
    },
    {
        "key": "WEB-2",
        "title": "Second",
        "status": "closed",
        "resolution": "duplicate",
        "duplicate_of": "OPS-1",
    },
    {"key": "WEB-3", "title": "Third", "due": "2027-03-01", "related": ["OPS-1"]},
    {"key": "OPS-1", "title": "Fourth", "status": "closed", "related": ["WEB-3"]},
]


def item(key):
    return Item.objects.with_keys([key]).get()


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_all_of_it_comes_back_from_an_export(load, form):
    load(jsonl(*PLANNED))
    first = stored()
    assert all(
        given.items() <= kept.items()
        for given, kept in zip(sorted(PLANNED, key=str), first, strict=True)
    )
    assert {"closed", "resolution"}.isdisjoint(first[0]) and not Change.objects.exists()
    exported = b"".join(export(None, "", form))
    assert (load(exported).outcomes["unchanged"], stored()) == (4, first)
    for project in Project.objects.all():
        actions.delete_project(None, project)
    assert not load(exported).remarks[2:]
    assert stored() == first
    kinds = dict(CustomField.objects.values_list("name", "kind"))
    assert kinds == {"customer": "choices", "users": "number", "ships": "date", "stage": "choice"}


def test_a_later_export_adds_them_and_spares_edits_made_here(load, root):
    load(
        jsonl(
            *(
                {name: row[name] for name in row.keys() & {"key", "title", "status"}}
                for row in PLANNED
            )
        )
    )
    dry = load(jsonl(*PLANNED), dry_run=True)
    assert dry.changed["fields"] == 1 and not (dry.kept_edits or CustomField.objects.exists())
    load(jsonl(*PLANNED))
    assert (item("WEB-1").closer.username, item("WEB-1").parent.key) == ("kim", "WEB-3")

    actions.edit_item(root, item("WEB-1"), remove_blocks=["WEB-3"], fields={"users": 41})
    later = PLANNED[0] | {"blocks": ["WEB-2", "WEB-3"], "fields": {"users": 50, "stage": "New"}}
    assert load(jsonl(later)).kept_edits == ["WEB-1: users"]
    assert only("blocks", "fields")[1] == (["WEB-2"], {"stage": "New", "users": 41})


def test_the_source_may_reopen_and_close_again(load):
    for status, closed in (("closed", "2024-01-01"), ("open", None), ("closed", "2024-02-01")):
        load(jsonl({"key": "WEB-1", "title": "Bug", "status": status, "closed": closed}))
        assert only("closed") == [closed and f"{closed}T00:00:00Z"]


def test_links_that_cannot_be_made_are_reported(load):
    rows = [
        {"key": f"WEB-{n}", "title": "Bug", "parent": 3 - n, "blocks": ["WEB-9"]} for n in (1, 2)
    ]
    remarks = " ".join(load(jsonl(*rows)).remarks)
    assert (
        "2 links to items that are not here" in remarks
        and "1 item that would make a circle" in remarks
    )
    load(jsonl(*rows, {"key": "WEB-9", "title": "Late"}))
    assert only("blocks") == [["WEB-9"], ["WEB-9"], None]


def test_links_follow_their_rows_into_another_project(load, make_item):
    make_item("Not the one meant")
    load(
        jsonl({"key": "WEB-1", "title": "A"}, {"key": "WEB-2", "title": "B", "parent": "WEB-1"}),
        into="NEW",
    )
    assert item("NEW-2").parent.key == "NEW-1"


def test_no_link_is_made_to_a_different_item_with_that_key(load, make_item):
    make_item("Not the one meant")
    load(
        jsonl({"key": "WEB-1", "title": "A"}, {"key": "WEB-2", "title": "B", "parent": "WEB-1"}),
        skip_bad=True,
    )
    assert item("WEB-2").parent is None


def test_a_new_field_holds_all_its_values_and_an_old_one_refuses_misfits(load):
    load(
        jsonl(
            {"title": "A", "fields": {"Size": 3, "users": 1}},
            {"title": "B", "fields": {"size": ["XL"]}},
        )
    )
    assert only("fields") == [{"size": ["3"], "users": 1}, {"size": ["XL"]}]
    report = load(
        jsonl(
            {"title": "C", "fields": {"users": "many"}}, {"title": "D", "fields": {"status": "x"}}
        )
    )
    assert ["must be a number" in report.refused[0], "already means" in report.refused[1]] == [
        True
    ] * 2


def test_a_table_brings_due_dates_and_resolutions_but_no_ids_as_links(load):
    load(
        "Summary,Status,Resolution,Due Date,Parent\n"
        "A,Done,Won't Do,2027-03-01 23:30 -0800,1\nB,Open,Unresolved,ASAP,1\n"
    )
    assert only("resolution", "due", "parent") == [("wontfix", "2027-03-01", None), (None,) * 3]
    assert only("original")[1] == {"resolution": "Unresolved", "due": "ASAP"}

import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.transfer.conftest import jsonl, only
from tracker import actions
from tracker.exports import streaming
from tracker.models import Label, Project, User
from tracker.search_index import searcher_for


def export(query="", form="jsonl"):
    call_command("export_items", query, format=form, stdout=(output := io.StringIO(newline="")))
    return output.getvalue()


def keys(text):
    return [json.loads(line)["key"] for line in text.splitlines()]


def empty_tracker():
    for model in (Project, Label, User):
        model.objects.all().delete()


@pytest.fixture
def items(make_item, public_project, monkeypatch):
    monkeypatch.setattr(streaming, "CHUNK", 2)
    make_item("Nginx ten", number=10, estimate=2)
    make_item("Nginx two", number=2, estimate=1)
    make_item("Other", number=3)
    make_item("Nginx public", project=public_project, estimate=3)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["PUB-1", "WEB-2", "WEB-3", "WEB-10"]),
        ("nginx", ["PUB-1", "WEB-2", "WEB-10"]),
        ("nginx sort:estimate-desc", ["PUB-1", "WEB-10", "WEB-2"]),
    ],
)
def test_matches_come_in_key_order_unless_the_query_sorts(items, query, expected):
    assert keys(export(query)) == expected


@pytest.mark.parametrize("query", ["", "nginx"])
def test_the_page_streams_only_what_the_viewer_may_see(client, items, vera, query):
    def download():
        response = client.get("/export", {"q": query, "format": "jsonl"})
        assert response["Content-Disposition"].startswith("attachment")
        return b"".join(response.streaming_content).decode()

    assert keys(download()) == ["PUB-1"]
    client.force_login(vera)
    assert download() == export(query)


def test_a_wrong_query_or_format_is_explained(client):
    assert client.get("/export?format=pdf").status_code == 400
    assert "opne" in client.get("/export?q=status:opne+").text
    with pytest.raises(CommandError, match="opne"):
        export("status:opne ")


def test_no_cell_is_a_formula(make_item):
    make_item("=1+1", description="\t@SUM(A1)", labels=["-x"])
    [row] = csv.DictReader(io.StringIO(export(form="csv")))
    assert (row["title"], row["description"], row["labels"]) == ("'=1+1", "'\t@SUM(A1)", "'-x")


def test_an_original_value_is_searchable_when_the_import_ends(load):
    load("Title,Status\nOne,Triage\nTwo,Open\n")
    assert keys(export("triage")) == ["WEB-1"]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_confidential_mark_survives_an_export(load, form):
    load("Title,Confidential\nSecret,Yes\n")
    load(export(form=form), into="PUB", public=True)
    assert only("key", "confidential") == [("PUB-1", True), ("WEB-1", True)]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_items_made_in_flyswat_come_back_as_the_same_bytes(load, ada, project, form):
    item = actions.create_item(ada, project, title="One", labels=["bug"], type="task", estimate=0)
    for body in ("b", "a"):
        actions.add_comment(ada, item, body)
    first = export(form=form)
    empty_tracker()
    load(first)
    assert export(form=form) == first


AWKWARD = [
    "=",
    "'",
    '"',
    ",",
    ";",
    " ",
    "\r",
    "\n",
    "\t",
    "\ufeff",
    "\u2028",
    "None",
    "{code}",
    "-",
    "é",
    "1",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=5).map("".join)
names = texts.filter(str.strip)
people = st.none() | st.sampled_from(["ada", "none", "-x", "Bo Reed", "+1@example.org"])
markups = st.just("markdown")
comments = st.fixed_dictionaries({"author": people, "body": texts}, optional={"markup": markups})
records = st.fixed_dictionaries(
    {"title": names},
    optional={
        "description": texts,
        "markup": markups,
        "confidential": st.booleans(),
        "status": names,
        "owner": people,
        "labels": st.lists(names, max_size=3),
        "milestone": names,
        "estimate": st.floats(0, 1e9),
        "original": st.dictionaries(names, texts, max_size=2),
        "comments": st.lists(comments, max_size=2),
    },
)


@settings(max_examples=25)
@given(st.lists(records, min_size=1, max_size=8), st.sampled_from(["jsonl", "csv"]))
def test_export_import_export_gives_the_same_bytes(load, some, form):
    empty_tracker()
    load(jsonl(*some))
    assert len(only("key")) == len(some)
    first = export(form=form)
    empty_tracker()
    load(first)
    assert export(form=form) == first


def test_a_large_import_is_indexed_at_its_end(load, monkeypatch):
    monkeypatch.setattr("search.upkeep.SMALL_IMPORT", 1)
    seen = []

    def progress(stage, *_):
        if stage == "Importing":
            seen.append(searcher_for(None).search("").importing)

    load("Title,Labels\nLeak,nginx\nHang,\n", progress=progress)
    assert seen == [True]
    assert keys(export("label:nginx")) == ["WEB-1"]

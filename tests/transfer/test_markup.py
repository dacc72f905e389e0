import json

import pytest

from tests.transfer.conftest import jsonl, only, stored
from tests.transfer.test_export import empty_tracker, export
from tracker import actions
from tracker.models import Comment, Item

TEXT = "GET /coupons {code}"
GITHUB = json.dumps([{"number": 1, "title": "x", "body": TEXT, "comments": [{"body": TEXT}]}])


def markups():
    return [row.markup for model in (Item, Comment) for row in model.objects.order_by("pk")]


@pytest.mark.parametrize(
    ("header", "markup"),
    [
        ("Summary,Issue key", "jira"),
        ("Title,Room", "jira"),
        ("Title,Author Username", "markdown"),
        ("Title,Cycle Name", "markdown"),
        ("Title,Current State", "markdown"),
        ("Subject,Tracker", "markdown"),
        ("short_desc,bug_id", "markdown"),
        ("summary,changetime", "markdown"),
        ("title,html_url", "markdown"),
    ],
)
def test_only_a_table_that_may_come_from_jira_holds_its_markup(load, header, markup):
    load(f"{header},Description,Comment\nx,,{TEXT},{TEXT}\ny,,Plain,Plain\n")
    assert markups() == [markup, "markdown"] * 2
    assert only("description") == [TEXT, "Plain"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GITHUB, ["markdown"] * 2),
        (jsonl({"iid": 1, "title": "x", "description": TEXT}), ["markdown"]),
        (jsonl({"title": "x", "description": TEXT, "comments": [{"body": TEXT}]}), ["jira"] * 2),
        (
            jsonl(
                {
                    "title": "x",
                    "description": TEXT,
                    "markup": "markdown",
                    "comments": [{"body": TEXT}],
                }
            ),
            ["markdown", "jira"],
        ),
    ],
    ids=["github", "gitlab", "no key", "key"],
)
def test_json_is_judged_by_its_source_and_its_key(load, text, expected):
    load(text)
    assert markups() == expected


def test_an_unknown_markup_is_refused(load):
    assert "markdown, jira" in load(jsonl({"title": "x", "markup": "textile"})).refused[0]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_both_kinds_of_text_survive_an_export(load, ada, project, form):
    load(jsonl({"title": "Theirs", "description": TEXT, "comments": [{"body": TEXT}]}))
    actions.add_comment(ada, Item.objects.get(), TEXT)
    actions.create_item(ada, project, title="Ours", description=TEXT)
    first = export(form=form)
    empty_tracker()
    load(first)
    assert markups() == ["jira", "markdown"] * 2
    assert export(form=form) == first


def test_importing_again_corrects_what_the_upgrade_took_for_jiras(load):
    load(jsonl({"key": 1, "title": "x", "description": TEXT, "comments": [{"body": TEXT}]}))
    Item.objects.update(updated="2024-03-01T00:00:00Z")
    assert load(GITHUB).changed == {"markup": 1, "comments": 1}
    assert markups() == ["markdown"] * 2
    assert only("updated") == ["2024-03-01T00:00:00Z"]


def test_an_export_without_the_key_does_not_turn_markdown_into_jiras(load):
    load(GITHUB)
    [record] = stored()
    del record["markup"], record["comments"][0]["markup"]
    load(jsonl(record))
    assert markups() == ["markdown"] * 2


def test_a_reworded_text_is_judged_anew(load):
    for text, markup in ((TEXT, "jira"), ("Plain", "markdown"), (TEXT, "jira")):
        comments = [{"body": text, "created": "2024-03-01"}]
        load(jsonl({"key": 1, "title": "x", "description": text, "comments": comments}))
        assert markups() == [markup] * 2

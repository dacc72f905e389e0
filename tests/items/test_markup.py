"""Jira's markup applies to imported texts alone, until someone rewrites them here."""

import html
from datetime import UTC, datetime
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from tests.api.conftest import api_as
from tests.items.test_forms import hidden_fields
from tracker import actions
from tracker.exports.item_format import records
from tracker.models import ImportedRow, Item

JIRA = "h2. Steps\r\n# Open\r\n# Close"
MARKDOWN = "## Steps\n1. Open\n1. Close"


@pytest.fixture
def imported(client, jeff, make_item):
    client.force_login(jeff)
    item = make_item("Slow", description=JIRA, markup="jira")
    item.comments.create(author=jeff, body=JIRA, markup="jira")
    return item


def test_the_same_text_reads_as_jira_s_only_if_it_was_imported(client, jeff, imported):
    actions.add_comment(jeff, imported, JIRA)
    page = client.get("/items/WEB-1").text
    assert (page.count("<h2>Steps</h2>"), page.count("<h1>Open</h1>")) == (2, 1)


def test_an_editor_gets_markdown_and_what_it_leaves_alone_stays_as_imported(client, imported):
    form = client.get("/items/WEB-1/edit")
    assert MARKDOWN in html.unescape(form.text)
    client.post("/items/WEB-1/edit", hidden_fields(form) | {"title": "A", "description": MARKDOWN})
    assert Item.objects.values_list("title", "description", "markup").get() == ("A", JIRA, "jira")

    reworded = {"title": "A", "description": f"{MARKDOWN}\n\n{{color}}"}
    client.post("/items/WEB-1/edit", hidden_fields(form) | reworded)
    page = client.get("/items/WEB-1").text
    assert (page.count("<h2>Steps</h2>"), "<p>{color}</p>" in page) == (2, True)


def test_a_reworded_comment_is_markdown(client, imported):
    url = f"/items/WEB-1/comments/{imported.comments.get().pk}/edit"
    form = client.get(url)
    assert MARKDOWN in html.unescape(form.text)
    client.post(url, hidden_fields(form) | {"body": "# One\n# Two"})
    assert "<h1>Two</h1>" in client.get("/items/WEB-1").text


def test_an_export_marks_only_markdown_that_looks_like_jira_s(jeff, imported):
    api = api_as(jeff)
    echoed = api.patch("/api/items/WEB-1", api.get("/api/items/WEB-1").json()).json()
    assert "markup" not in echoed | echoed["comments"][0]
    assert Item.objects.get().markup == "jira"

    api.patch("/api/items/WEB-1", {"description": "# One\n# Two"})
    for body in ("{code}a{code}", "Plain"):
        actions.add_comment(jeff, imported, body)
    [record] = records([imported.pk])
    assert [each.get("markup") for each in (record, *record["comments"])] == [
        "markdown",
        None,
        "markdown",
        None,
    ]
    assert api.patch("/api/items/WEB-1", record | {"title": "A"}).status_code == 200


def test_an_upgrade_keeps_the_markup_of_imported_texts_that_were_edited(jeff, make_item):
    migration = import_module("tracker.migrations.0003_fill_confidential_and_markup")
    edited, rewritten = make_item("a", description=JIRA + "!"), make_item("b", description=JIRA)
    edited.changes.create(field="description", old=JIRA, new=edited.description)
    comment = edited.comments.create(body=JIRA + "!", created=datetime(2020, 1, 1, tzinfo=UTC))
    edited.comments.create(body=JIRA + "?")
    marks = [[None, int(comment.created.timestamp()), migration._digest(JIRA)]]
    for item, imported in ((edited, JIRA), (rewritten, "Plain")):
        ImportedRow.objects.create(
            project=item.project,
            number=item.number,
            checksum=0,
            title=0,
            description=migration._digest(imported),
            values={"comments": marks},
        )
    migration.mark_jira_texts(apps, SimpleNamespace(connection=connection))
    for rows in (Item.objects.order_by("pk"), edited.comments):
        assert list(rows.values_list("markup", flat=True)) == ["jira", "markdown"]

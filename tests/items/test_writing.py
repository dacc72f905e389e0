"""Checklists and description templates."""

import re

import pytest

from tests.items.test_forms import hidden_fields
from tracker import actions
from tracker.models import Notification

TEXT = "```\r\n- [ ] code\r\n```\r\n- [ ] same\r\n  1. [X] nested\r\n\r\n> - [ ] same"


@pytest.fixture
def boxes(client, ada, jeff, make_item):
    make_item("List", description=TEXT, reporter=ada)
    client.force_login(jeff)
    return re.findall('data-box="(.*?)"', client.get("/items/WEB-1").text)


def test_a_tick_changes_one_character_and_tells_nobody(client, boxes, project):
    assert "1 of 3" in client.get("/items/WEB-1").text
    client.post("/items/WEB-1/tick", {"box": boxes[2], "ticked": "true"})
    client.post("/items/WEB-1/tick", {"box": boxes[1], "ticked": "false"})
    assert project.items.get().description == TEXT.replace("> - [ ]", "> - [x]").replace(
        "[X]", "[ ]"
    )
    assert "unticked <b>nested</b>" in client.get("/items/WEB-1").text
    assert not Notification.objects.exists()


def test_a_tick_on_a_line_that_has_changed_is_refused(client, boxes, ada, project):
    actions.edit_item(ada, project.items.get(), description=TEXT.replace("same", "other"))
    reply = client.post("/items/WEB-1/tick", {"box": boxes[0], "ticked": "true"})
    assert (reply.status_code, "[x]" in project.items.get().description) == (400, False)


def test_a_new_item_starts_from_its_projects_template(client, ada, project):
    client.force_login(ada)
    stale = hidden_fields(client.get("/projects/WEB/settings")) | {
        "name": "Website",
        "template_bug": "",
    }
    client.post("/projects/WEB/settings", stale | {"template_bug": "Steps:\r\n1. "})
    client.post("/projects/WEB/settings", stale | {"template_task": "Why?", "once": "again"})
    project.refresh_from_db()
    assert project.templates == {"bug": "Steps:\n1. ", "task": "Why?"}
    assert "\nWhy?</textarea>" in client.get("/items/new?project=WEB&type=task").text
    assert "\nMine</textarea>" in client.get("/items/new?project=WEB&description=Mine").text

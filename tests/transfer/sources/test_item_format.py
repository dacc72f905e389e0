import gzip

import pytest
from django.core.management import CommandError, call_command

from tests.transfer.conftest import jsonl, only, stored
from tracker.models import Item, Notification, Project, User

FULL = {
    "key": "WEB-12",
    "type": "task",
    "status": "qa",
    "priority": "high",
    "owner": "jeff",
    "reporter": "ada",
    "labels": ["a, b", "nginx"],
    "milestone": "2.0",
    "estimate": 1.5,
    "created": "2024-03-01T09:15:00Z",
    "updated": "2024-03-04T16:40:00Z",
    "title": "Timeout",
    "description": " Two\r\nlines ",
    "comments": [{"author": None, "created": "2024-03-02T10:00:00Z", "body": "Seen"}],
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_field_is_kept(load, pack):
    load(pack(jsonl(FULL).encode()))
    assert stored() == [FULL]


def test_a_title_is_enough(load):
    load(jsonl({"title": "One"}))
    assert only("key", "type", "status", "priority") == [("WEB-1", "bug", "new", None)]


def test_rows_without_a_number_come_after_those_with_one(load):
    load(jsonl({"title": "Loose"}, {"key": "WEB-1", "title": "First"}))
    assert only("key", "title") == [("WEB-1", "First"), ("WEB-2", "Loose")]


def test_a_key_outranks_the_project_option_but_not_into(load):
    load(jsonl({"key": "APP-3", "title": "One"}))
    load(jsonl({"key": "APP-3", "title": "One"}), into="OPS")
    assert only("key", "original") == [("APP-3", None), ("OPS-3", {"key": "APP-3"})]


def test_rows_that_name_no_project_ask_for_one(load):
    assert "--project" in load(jsonl({"title": "One"}), project="").errors[0]


def test_only_new_projects_are_made_public(load, project):
    load(jsonl({"key": "WEB-1", "title": "a"}, {"key": "NEW-1", "title": "b"}), public=True)
    load(jsonl({"key": "OLD-1", "title": "c"}))
    assert [each.key for each in Project.objects.filter(is_public=True)] == ["NEW"]


def test_imported_people_cannot_sign_in_and_nobody_is_notified(load, jeff):
    load(jsonl(FULL | {"owner": "JEFF", "description": "@jeff"}))
    assert Item.objects.get().owner == jeff
    assert not User.objects.get(username="ada").can_sign_in
    assert not Notification.objects.exists()


def test_nul_characters_are_replaced_and_counted(load):
    report = load(jsonl({"title": "a\0b", "comments": [{"body": "\0"}]}))
    assert only("title") == ["a\ufffdb"]
    assert report.remarks[0] == "Replaced NUL characters with U+FFFD in 1 row."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"title": ', "not valid JSON"),
        ('{"title": "\\ud800"}', "not valid JSON"),
        ('{"title": "x", "estimate": NaN}', "not valid JSON"),
        ("7", "not a JSON object"),
        ('{"status": "open"}', "no title"),
        ('{"title": " "}', "title cannot be empty"),
        ('{"title": 5}', "title must be text"),
        (f'{{"title": "{"x" * 1001}"}}', "the limit is 1,000"),
        ('{"title": "x", "estimate": -2}', "estimate must be"),
        ('{"title": "x", "key": "WEB-99999999999999999999"}', "number must be"),
        ('{"title": "x", "key": "what"}', "not like WEB-12"),
        ('{"title": "x", "created": "2024-02-30"}', "not a date"),
        ('{"title": "x", "labels": "ui"}', "list of names"),
        ('{"title": "x", "owner": ["ada"]}', "owner must be text"),
        ('{"title": "x", "status": ["new"]}', "status must be text"),
        ('{"title": "x", "comments": ["hi"]}', "list of objects"),
        ('{"title": "x", "original": {"a": 1}}', "must be text"),
        ('{"title": "x", "parent": ["WEB-1", "WEB-2"]}', "one parent"),
    ],
)
def test_a_bad_row_is_named_and_stops_everything(load, line, cause):
    [refusal] = load(f"{jsonl(FULL)}\n{line}\n").refused
    assert refusal.startswith("file1, line 3: ")
    assert cause in refusal
    assert not (Project.objects.exists() or User.objects.exists())


@pytest.fixture
def mixed(tmp_path):
    path = tmp_path / "items.jsonl"
    path.write_text("oops\n" + jsonl(FULL | {"votes": 3}))
    return path


def test_the_command_fails_on_a_refused_row(mixed, capsys):
    with pytest.raises(CommandError, match="Nothing was stored"):
        call_command("import_items", mixed)
    assert "items.jsonl, line 1" in capsys.readouterr().out


def test_skip_bad_imports_the_rest_and_reports(mixed, capsys):
    call_command("import_items", mixed, "--skip-bad")
    output = capsys.readouterr().out
    assert "items.jsonl: votes" in output
    assert output.endswith("Imported 1 item and 1 comment; 1 refused.\n")
    assert stored() == [FULL]


def test_a_dry_run_counts_and_stores_nothing(mixed, capsys):
    call_command("import_items", mixed, "--skip-bad", "--dry-run")
    assert "Would import 1 item and 1 comment" in capsys.readouterr().out
    assert not (Project.objects.exists() or User.objects.exists())


def test_a_missing_file_stops_the_import_even_with_skip_bad(mixed):
    with pytest.raises(CommandError, match=r"gone\.csv: No such file"):
        call_command("import_items", mixed, mixed.with_name("gone.csv"), "--skip-bad")
    assert stored() == []


def test_an_estimate_may_be_quoted(load):
    load(jsonl({"title": "x", "estimate": "1.5"}))
    assert only("estimate") == [1.5]

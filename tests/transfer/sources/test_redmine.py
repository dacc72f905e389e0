from tests.transfer.conftest import item, jsonl, only, published, sample


def test_redmine_has_decimal_commas_and_notes(load):
    load(
        "#;Tracker;Status;Priority;Subject;Author;Target version;Estimated time;% Done;Created;"
        "Private;Last notes\n"
        "9;Support;Feedback;Normal;x;Fern, Ada;2.0;1,50;0;19/10/2026 17:45;No;Hi\n"
    )
    assert only("key", "type", "status", "priority", "reporter", "estimate", "created") == [
        ("WEB-9", "task", "open", "medium", "fern.ada", 1.5, "2026-10-19T17:45:00Z")
    ]
    assert only("comments")[0][0]["body"] == "Hi"


def test_redmine_brings_links_and_custom_columns(load):
    load(sample("redmine.csv"), public=True)
    assert only("parent", "duplicate_of", "related", "blocks") == [
        ("WEB-5", "WEB-5", ["WEB-6"], None),
        (None, None, None, None),
        (None, None, ["WEB-4"], ["WEB-5"]),
    ]
    assert item("WEB-4")["fields"] == {"customer": "Acme", "done": 30, "start_date": "2023-04-19"}
    assert published() == ["Carts vanish", "Sessions"]


def test_only_with_slashes_can_the_month_come_first(load):
    load("#;Tracker;Thema;Angelegt\n1;Fehler;x;01.02.2024 09:00\n")
    assert only("created") == ["2024-02-01T09:00:00Z"]
    assert "--date-order" in load("#,Tracker,Subject,Created\n2,Bug,y,01/02/2024\n").errors[0]


def test_rest_replies(load):
    load(sample("redmine.json"), public=True)
    assert only("type", "status", "priority", "owner", "labels", "milestone", "parent")[0] == (
        *("feature", "closed", "critical", "bo.reed", ["Cart"], "2.0", "WEB-5"),
    )
    assert item("WEB-4")["fields"] == {
        "customer": ["Acme"],
        "start_date": "2023-04-19",
        "users": 40,
    }
    assert [each["body"] for each in item("WEB-4")["comments"]] == ["Agreed."]
    assert (item("WEB-5")["blocks"], published()) == (["WEB-4"], ["Save carts"])


def test_a_single_issue_with_a_private_note(load):
    note = {"notes": "The key", "private_notes": True}
    issue = {"id": 1, "subject": "x", "status": {"name": "New"}, "journals": [note]}
    load(jsonl({"issue": issue}))
    assert only("key", "confidential") == [("WEB-1", True)]

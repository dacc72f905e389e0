from tests.transfer.conftest import only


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

import pytest
from django.core.management import call_command

from tests.transfer.conftest import jsonl, only
from tracker.accounts.merging import take_over
from tracker.models import Project, User


def row(name, number=1, **fields):
    comments = [
        {"author": name, "body": "Hi"},
        {"author": name, "created": "2024-03-01", "body": "Bye"},
    ]
    people = {"owner": name, "reporter": name, "comments": comments}
    return jsonl({"key": number, "title": "x"} | people | fields)


def named():
    """Everyone whom each item names."""
    return [
        {owner, reporter, *(each["author"] for each in comments)}
        for owner, reporter, comments in only("owner", "reporter", "comments")
    ]


def test_the_report_names_each_existing_account_that_gets_rows(load, root):
    report = load(row("Root") + row("newcomer", 2), dry_run=True)
    assert report.people == [("Root", "root", "an existing account")]
    assert "  Root → root (an existing account)" in report.lines()


def test_an_imported_account_is_named_unless_this_project_brought_it(load):
    load(row("Bo Reed"))
    assert load(row("Bo Reed", 2)).people == []
    assert load(row("Bo Reed"), project="OPS").people == [
        ("bo.reed", "bo.reed", "Bo Reed, an account that cannot sign in")
    ]


@pytest.mark.parametrize(("choice", "account"), [("JEFF", "jeff"), ("", "root.imported")])
def test_a_match_can_be_changed_and_is_remembered(load, root, jeff, choice, account):
    load(row("root"), people={"Root": choice})
    load(row("root", 2), people={"root": choice})
    assert load(row("root", 3)).people[0][:2] == ("root", account)
    assert named() == [{account}] * 3
    assert User.objects.count() == 2 + (not choice)


def test_a_changed_match_moves_what_earlier_imports_gave_away(load, root, jeff):
    load(row("root"))
    for choice, account in (("", "root.imported"), ("jeff", "jeff"), ("root", "root")):
        report = load(row("root"), people={"root": choice})
        assert (report.comments, report.kept_edits) == (0, [])
        assert named() == [{account}]


def test_the_command_takes_the_choices(tmp_path, root, jeff):
    (path := tmp_path / "items.jsonl").write_text(row("root") + row("Bo Reed", 2))
    call_command("import_items", path, "--project=WEB", "--person=root=", "--person=Bo Reed=jeff")
    assert named() == [{"root.imported"}, {"jeff"}]


def test_a_misspelt_name_is_an_error(load, jeff):
    assert load(row("bo"), people={"boo": "jeff"}).errors == ["No file names a person called boo."]


def test_an_admin_neither_learns_of_nor_names_an_account_that_they_cannot_see(
    load, ada, jeff, otto
):
    report = load(row("otto") + row("jeff", 2), actor=ada)
    assert [match.name for match in report.people] == ["jeff"]
    load(row("otto", 3), actor=ada)
    assert named() == [{"otto.imported"}, {"jeff"}, {"otto.imported"}]
    for account in ("otto", "nobody"):
        assert load(row("bo", 4), actor=ada, people={"bo": account}).errors == [
            f"bo cannot be {account}: you know of no such account."
        ]


def test_the_people_of_a_hidden_project_stay_hidden(load, ada):
    load(row("Bo Reed"), project="SECRET")
    assert load(row("bo.reed"), actor=ada).people == []
    Project.objects.get(key="SECRET").delete()
    assert named() == [{"bo.reed.imported"}]


@pytest.mark.parametrize("people", [{}, {"bo": ""}])
def test_an_account_that_was_taken_over_is_followed(load, root, jeff, people):
    load(row("bo"), people=people)
    take_over(root, jeff, User.objects.get(username="bo"))
    report = load(row("bo", status="closed"))
    assert (report.kept_edits, report.comments, report.changed) == ([], 0, {"status": 1})
    load(row("bo", owner="root"))
    assert named() == [{"root", "jeff"}]
    assert User.objects.count() == 2

import pytest

from tests.transfer.conftest import item, jsonl, only, published, sample
from tracker.models import Milestone, User


def test_gitlab_has_usernames_beside_names_and_estimates_in_seconds(load):
    load(
        "Title,Issue ID,State,Author,Author Username,Assignee,Assignee Username,Confidential,"
        "Created At (UTC),Weight,Labels,Time Estimate\n"
        '\'-v fails,3,Open,Ada Fern,ada,"Bo Reed, Cy Vale","bo, cy",No,'
        '2020-01-17 10:36:26,,"a,b",5400\n'
        "Other,4,Closed,Ada Fern,ada,,,No,2020-01-17 10:36:26,,,0\n"
    )
    assert only("title", "reporter", "owner", "labels", "estimate", "original") == [
        ("-v fails", "ada", "bo", ["a", "b"], 1.5, {"other owners": "cy"}),
        ("Other", "ada", None, [], None, None),
    ]
    assert User.objects.get(username="bo").display_name == "Bo Reed"


def test_gitlab_counts_a_month_as_four_working_weeks(load):
    load("Title,Time Estimate\nx,1mo 1w 30m\n")
    assert only("estimate") == [200.5]


def test_rest_replies_with_notes(load):
    load(sample("gitlab.json"), public=True)
    assert item("WEB-7") == {
        "key": "WEB-7",
        "title": "Export does nothing",
        "description": "On the reports page.",
        "type": "bug",
        "status": "closed",
        "priority": "high",
        "resolution": "duplicate",
        "duplicate_of": "WEB-12",
        "owner": "bo",
        "reporter": "ada",
        "closer": "bo",
        "labels": ["priority::1"],
        "milestone": "2.0",
        "estimate": 1.5,
        "created": "2023-04-18T08:30:00Z",
        "updated": "2023-04-21T10:00:00Z",
        "closed": "2023-04-20T10:00:00Z",
        "due": "2023-05-20",
        "fields": {"epic": "Reports", "sprint": ["Sprint 2"]},
        "original": {"other owners": "cy", "type": "incident"},
    }
    assert item("WEB-12")["comments"][0]["body"] == "The token leaked."
    assert published() == ["Export does nothing"]
    assert Milestone.objects.get().is_closed


def test_merge_requests_and_gitlabs_own_notes_are_skipped_and_counted(load):
    note = {"noteable_type": "Issue", "noteable_iid": 1, "system": True, "body": "closed"}
    report = load(jsonl({"iid": 1, "title": "x", "source_branch": "fix"}, note))
    assert (only("key"), len(report.remarks)) == ([], 2)


@pytest.mark.parametrize("seconds", [5400, 5400.0, "5400"])
def test_seconds_become_hours_however_they_are_written(load, seconds):
    load(jsonl({"iid": 1, "title": "x", "time_stats": {"time_estimate": seconds}}))
    assert only("estimate") == [1.5]

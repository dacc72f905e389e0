from tests.transfer.conftest import only
from tracker.models import User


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

import re
from functools import partial

import pytest
from django.utils.html import strip_tags

from tracker.models import Milestone


@pytest.fixture
def milestone(client, project, jeff):
    client.force_login(jeff)
    return Milestone.objects.create(project=project, name="Spring release")


def test_progress_is_given_by_count_and_by_estimate(client, milestone, make_item):
    make_item("Done", milestone=milestone, status="closed", estimate=7.5, labels=["a", "b"])
    make_item("Left", milestone=milestone, estimate=2.5)
    make_item("Unsized", milestone=milestone)
    page = strip_tags(client.get("/milestones").text)
    assert "1 of 3 · 33%" in page
    assert "7.5 of 10 · 75%" in page
    assert "1 without an estimate" in page


@pytest.mark.parametrize(
    ("closed", "left", "shown"),
    [
        ([1.36], [], ["100", "100"]),
        ([0.1, 0.2, 0.7], [], ["100", "100"]),
        ([0.29], [0.71], ["50", "29"]),
        ([1e9], [0.001], ["50", "99"]),
        ([5], [None], ["50"]),
    ],
)
def test_only_a_finished_milestone_shows_100(client, milestone, make_item, closed, left, shown):
    for status, estimates in (("closed", closed), ("open", left)):
        for estimate in estimates:
            make_item("Work", milestone=milestone, status=status, estimate=estimate)
    page = client.get("/milestones", {"show": "" if left else "done"}).text
    assert re.findall(r"<b>(\d+)%", page) == shown


def test_confidential_items_count_for_members_only(client, vera, public_project, make_item):
    old, new = (public_project.milestones.create(name=name) for name in ("Old", "New"))
    add = partial(make_item, "Work", project=public_project)
    add(milestone=old, estimate=1)
    add(milestone=new, estimate=2)
    add(milestone=old, estimate=4, confidential=True)
    add(milestone=new, status="closed", created=new.items.get().created)

    def seen(url):
        return re.findall(
            r"\b(?:Old|New)\b(?= *\n)|\d+ of \d+|\d+ items", strip_tags(client.get(url).text)
        )

    assert seen("/milestones") == ["New", "1 of 2", "0 of 2", "Old", "0 of 1", "0 of 1"]
    assert seen("/projects") == ["3 items"]
    client.force_login(vera)
    assert seen("/milestones") == ["Old", "0 of 2", "0 of 5", "New", "1 of 2", "0 of 2"]
    assert seen("/projects")[0] == "4 items"


def test_a_milestone_is_done_when_all_its_items_are_closed(client, milestone, make_item):
    assert milestone.name in client.get("/milestones").text
    make_item("Done", milestone=milestone, status="closed")
    assert milestone.name not in client.get("/milestones").text
    assert milestone.name in client.get("/milestones?show=done").text


def test_a_member_creates_a_milestone(client, milestone):
    client.post("/milestones/new", {"project": "WEB", "name": "2.0", "due": "2030-01-31"})
    assert str(Milestone.objects.get(name="2.0").due) == "2030-01-31"


@pytest.mark.parametrize("name", ["SPRING RELEASE", " ", "a\0b", "x" * 256])
def test_a_bad_or_taken_name_is_refused(client, milestone, name):
    assert client.post("/milestones/new", {"project": "WEB", "name": name}).status_code == 422


def test_a_renamed_milestone_stays_in_its_project_and_is_found(client, milestone, make_item):
    make_item("Planned work", milestone=milestone)
    client.post(f"/milestones/{milestone.pk}", {"project": "PUB", "name": "Autumn"})
    assert Milestone.objects.get().project.key == "WEB"
    assert "Planned work" in client.get("/", {"q": "milestone:autumn "}).text


def test_deleting_a_milestone_keeps_its_items_and_says_so_in_history(client, milestone, make_item):
    item = make_item("Planned", milestone=milestone)
    client.post(f"/milestones/{milestone.pk}/delete")
    assert not Milestone.objects.exists()
    assert item.changes.values_list("field", "old", "new").get() == (
        "milestone",
        "Spring release",
        None,
    )


@pytest.mark.parametrize("query", ["q=%00", "project=%00", "page=1e99", "page=-1", "show=%ff"])
def test_an_odd_filter_still_answers(client, milestone, query):
    assert client.get(f"/milestones?{query}").status_code == 200


def test_what_was_dropped_is_not_delivered(client, jeff, project, make_item):
    milestone = project.milestones.create(name="2.0")
    for resolution in ("done", "", "duplicate", "wontfix"):
        make_item("Closed", milestone=milestone, status="closed", resolution=resolution)
    make_item("Open", milestone=milestone)
    client.force_login(jeff)
    page = client.get("/milestones").text
    assert "2 of 3" in page and "2 dropped" in page


def test_closing_a_milestone_moves_its_open_items(client, jeff, project, make_item):
    old, new = (project.milestones.create(name=name) for name in ("1.0", "2.0"))
    items = [make_item(status, milestone=old, status=status) for status in ("closed", "qa")]
    client.force_login(jeff)
    assert "1 item in it is still open" in client.get(f"/milestones/{old.pk}/close").text
    client.post(f"/milestones/{old.pk}/close", {"open_items": new.pk})
    assert (old.items.get(), new.items.get()) == tuple(items)
    offered = client.get("/items/quick-edit", {"project": "WEB", "field": "milestone"}).text
    assert "2.0" in offered and "1.0" not in offered
    client.post(f"/milestones/{old.pk}/reopen")
    assert not project.milestones.filter(is_closed=True).exists()

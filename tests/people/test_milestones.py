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

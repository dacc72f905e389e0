"""The current sprint, a board's columns, a list as Markdown, and new items that follow a query."""

from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.utils import timezone

from tests.pages.test_sections import headings
from tracker import actions


def plan(project, name, start, due, **more):
    days = {"start": start, "due": due}
    dates = {each: timezone.now().date() + timedelta(ahead) for each, ahead in days.items()}
    return project.milestones.create(name=name, **dates, **more)


def test_current_is_each_projects_open_milestone_that_includes_today(
    visit, project, public_project, make_item
):
    for milestone in (
        plan(project, "S1", 0, 0),
        plan(public_project, "S1", 1, 5),
        plan(public_project, "S2", -5, 5),
        plan(project, "Closed", -5, 5, is_closed=True),
        project.milestones.create(name="Undated"),
    ):
        make_item("Work", project=milestone.project, milestone=milestone, estimate=3)
    page = visit(q="milestone:@Current sort:key-asc ")
    assert page.keys == ["PUB-2", "WEB-1"]
    assert page.facet("milestone")["@Current"] == (2, True)
    assert page.html.count('title="Estimate"') == 2
    assert visit("/board").query == "milestone:@current "
    assert visit("/explain", q="-milestone:@current ").response.status_code == 200


def test_a_board_has_a_column_for_all_that_a_card_could_be_dropped_on(
    visit, jeff, ada, vera, project, make_item
):
    make_item("Work", owner=jeff, priority="low", labels=["ui"])
    project.milestones.create(name="Next")
    project.milestones.create(name="Past", is_closed=True)
    assert headings(visit("/board", q="group:owner ")) == ["ada 0", "jeff 1", "No owner 0"]
    assert headings(visit("/board", q="group:milestone ")) == ["Next 0", "No milestone 1"]
    assert headings(visit("/board", q="group:priority "))[-1] == "No priority 0"
    assert headings(visit("/board", q="group:label ", column="db")) == [
        "db 0",
        "ui 1",
        "No label 0",
    ]


def test_a_board_of_many_sprints_opens_on_the_latest(visit, ada, project, make_item):
    actions.define_field(ada, project, "sprint")
    for number in range(1, 21):
        for _ in range(3 if number < 5 else 1):
            created = timezone.now() - timedelta(14 * (20 - number))
            make_item("Work", fields={"sprint": f"S{number}"}, created=created)
    shown = [each.split()[0] for each in headings(visit("/board", q="group:sprint "))]
    assert shown == [*(f"S{number}" for number in range(10, 21)), "No"]


def test_a_moved_card_is_not_left_behind_show_more(visit, make_item):
    last, *_ = (make_item("Bug", status="open") for _ in range(60))
    assert last.key not in visit("/board", q="sort:key-desc ").keys
    assert visit("/board", q="sort:key-desc ", keep=last.pk).keys[0] == last.key


def test_a_list_is_copied_as_it_is_grouped_and_its_text_stays_text(client, visit, items, make_item):
    make_item("Use `a*b` in [x](y) <b>", labels=["*ops*"])
    link = "- [WEB-{0}](http://testserver/items/WEB-{0}) {1}\n".format
    assert client.get("/markdown", {"q": "has:label group:label sort:key-asc "}).text == (
        f"## \\*ops\\*\n\n{link(5, 'Use `a*b` in ')[:-1]}\\[x\\](y) \\<b>\n\n"
        f"## ops\n\n{link(1, 'Nginx timeout')}{link(3, 'Login crash')}\n"
        f"## ui\n\n{link(3, 'Login crash')}"
    )
    assert client.get("/markdown", {"q": "status:qa "}).text == link(2, "Nginx crash")
    board = client.get("/markdown", {"q": "status:qa ", "view": "board"})
    assert board.text.startswith("## QA\n")


@pytest.mark.parametrize(
    ("query", "taken"),
    [
        ("crash", {}),
        ("project:pub crash -label:ui type:bug,task", {"project": "PUB"}),
        ("label:ui label:db is:open", {"project": "WEB", "labels": "ui\ndb"}),
        ("project:WEB milestone:@current", {"project": "WEB", "milestone": "S1"}),
        ("project:WEB owner:@me is:task", {"project": "WEB", "owner": "jeff", "type": "task"}),
        ("project:WEB customer:Acme", {"project": "WEB", "fields.customer": "Acme"}),
        ("parent:WEB-1 project:WEB", {"project": "WEB", "parent": "WEB-1", "milestone": "S1"}),
    ],
)
def test_a_new_item_takes_what_the_query_asks_for(
    client, visit, ada, project, make_item, query, taken
):
    actions.define_field(ada, project, "customer")
    make_item("Work", labels=["ui", "db"], milestone=plan(project, "S1", -1, 1))
    assert dict(parse_qsl(urlsplit(client.get("/items/new", {"q": query}).url).query)) == taken


@pytest.mark.parametrize(
    "query", ["milestone:secret", "milestone:@current", "label:x", "parent:WEB-1"]
)
def test_a_new_item_goes_where_its_names_are_though_nothing_matches(
    client, visit, jeff, project, public_project, make_item, query
):
    plan(project, "Secret", -1, 1), project.labels.create(name="x"), make_item("Feature")
    make_item("Usual", project=public_project, reporter=jeff)
    assert "project=WEB" in client.get("/items/new", {"q": query}).url


def test_a_sub_item_takes_its_parents_milestone(client, visit, jeff, project, make_item):
    parent = make_item("Feature", milestone=plan(project, "S1", -1, 1))
    client.post("/items/WEB-1/sub-items", {"title": "Step"})
    actions.create_item(jeff, project, title="Later", parent=parent.key, milestone=None)
    assert [str(each.milestone) for each in parent.children.order_by("pk")] == ["S1", "None"]

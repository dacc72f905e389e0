"""The grouped list and the board."""

import re
from datetime import timedelta

from django.utils import timezone

from tracker import actions


def headings(page):
    found = re.findall(r"<h2>\s*<a .*?</h2>", page.html, re.S)
    return [" ".join(re.sub("<[^>]*>", " ", each).split()) for each in found]


def test_sections_have_counts_and_sums_and_link_to_their_items(visit, items):
    page = visit(q="group:assignee ")
    assert headings(page) == ["ada 2 7", "jeff 1", "No owner 1"]
    assert page.keys == ["WEB-3", "WEB-2", "WEB-1", "WEB-4"]
    assert "4 items" in page.text
    assert visit(re.search(r'<h2>\s*<a href="(.*?)"', page.html)[1]).query == "owner:ada "
    assert visit(q="group:owner sort:estimate-asc").keys[:2] == ["WEB-2", "WEB-3"]


def test_an_item_with_two_labels_is_in_two_sections(visit, items):
    page = visit(q="crash group:label ")
    assert headings(page) == ["ops 1 5", "ui 1 5", "No label 1 2"]
    assert len({*page.keys}) == 3


def test_the_menu_and_ticks_keep_the_group(visit, items):
    assert visit(q="crash ", group="owner").query == "crash group:owner "
    assert visit(q="group:owner ", tick="+status:qa").query == "status:qa group:owner "
    assert visit(q="is:overdue group:owner ", group="").query == "is:overdue "
    assert "Use one of" in visit(q="group:estimate ").text


def test_a_board_has_every_status_and_loads_more_on_demand(visit, make_item):
    for number in range(90):
        make_item("Bug", status="open" if number else "qa")
    page = visit("/board")
    assert headings(page) == ["New 0", "Open 89", "In progress 0", "QA 1", "Closed 0"]
    assert len(page.keys) == 50
    more = visit(page.link("Show more"))
    assert len(more.keys) == 75 and more.keys[:49] == page.keys[:49]
    assert len({*visit(more.link("Show more")).keys}) == 90
    assert len(visit(page.link("Show every row")).keys) == 90


def test_a_custom_choice_gives_columns_in_its_own_order(visit, ada, project, items):
    actions.define_field(ada, project, "stage", choices=["Draft", "Review", "Approved"])
    actions.edit_item(ada, items[0], fields={"stage": "approved"})
    page = visit("/board", q="group:stage ")
    assert [each.split()[0] for each in headings(page)] == ["Draft", "Review", "Approved", "No"]
    assert 'data-field="fields.stage"' in page.html
    assert "data-field=" not in visit("/board", q="group:reporter ").html


def test_many_groups_are_paged_and_walked_in_the_order_shown(visit, make_item):
    for number in range(30):
        make_item("Bug", labels=[f"Sprint {30 - number}"])
    pages = [visit(q="group:label ", page=page) for page in (1, 2, 9)]
    assert [len(page.keys) for page in pages] == [25, 5, 5]
    assert headings(pages[0])[:2] == ["Sprint 1 1", "Sprint 2 1"]
    after_last = re.search(
        r'data-move="1" [^>]*href="/items/(WEB-\d+)',
        visit(f"/items/{pages[0].keys[-1]}", q="group:label ").html,
    )
    assert after_last[1] == pages[1].keys[0]


def test_a_dragged_card_changes_one_of_its_labels(client, visit, items):
    move = {"item": "WEB-3", "field": "labels", "value": "db", "instead_of": "ops"}
    client.post("/items/quick-edit", move)
    assert [label.name for label in items[2].labels.all()] == ["db", "ui"]
    client.post("/items/quick-edit", move | {"value": "", "instead_of": "ui"})
    assert [label.name for label in items[2].labels.all()] == ["db"]


def test_rows_show_a_near_due_date_and_a_blocker(visit, make_item):
    today = timezone.localdate()
    late, soon, far = (make_item("Bug", due=today + timedelta(days)) for days in (-1, 1, 30))
    make_item("Done", due=today - timedelta(1), status="closed").blocks.add(far)
    late.blocks.add(soon)
    page = visit()
    assert re.findall(r'class="pill flag (\w+)"', page.html) == ["warning", "error"]
    assert page.html.count('aria-label="Blocked"') == 1
    assert visit(q="is:overdue ").keys == ["WEB-1"]
    assert visit(q="due:+1w ").keys == visit(q="due:tomorrow ").keys == ["WEB-2"]

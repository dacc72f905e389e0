import re
from datetime import UTC, datetime
from html import unescape


def columns(page):
    found = re.findall(r'<a href="([^"]*)" aria-label="([^"]*: \d+ items?)"', page.html)
    return {name: unescape(href) for href, name in found}


def test_a_bar_links_to_the_items_that_it_counts(visit, items):
    page = visit("/insights", q="crash OR timeout", by="owner")
    assert "ada 2 jeff 1" in page.text
    assert sorted(visit(page.link("ada")).keys) == ["WEB-2", "WEB-3"]
    assert visit(visit("/insights", by="owner").link("No owner")).keys == ["WEB-4"]


def test_a_number_is_summed_averaged_and_bounded(visit, items):
    page = visit("/insights", by="owner", measure="average", of="estimate")
    cells = re.findall(r'<td class="(?:extra|charted)">(.*?)</td>', page.html)
    assert cells[:5] == ["2", "7", "3.5", "2", "5"]
    assert "Average of estimate by owner" in page.text


def test_every_group_can_be_shown(visit, make_item):
    make_item("Many", labels=[f"area-{n}" for n in range(20)])
    page = visit("/insights", by="label")
    assert page.html.count('class="bar"') == 15
    assert visit(page.link("Show all 20 groups")).html.count('class="bar"') == 20


def test_months_have_no_gaps_and_filter(visit, make_item):
    make_item("Crash", created=datetime(2024, 1, 31, 23, tzinfo=UTC))
    make_item("Hang", created=datetime(2024, 3, 1, tzinfo=UTC))
    found = columns(visit("/insights", q="hang OR cra"))
    assert list(found) == ["Jan 2024: 1 item", "Feb 2024: 0 items", "Mar 2024: 1 item"]
    assert [visit(href).keys for href in found.values()] == [["WEB-1"], [], ["WEB-2"]]


def test_decades_are_charted_by_year(visit, make_item):
    make_item("Old", created=datetime(1970, 1, 1, tzinfo=UTC))
    make_item("New", created=datetime(2024, 3, 1, tzinfo=UTC))
    found = columns(visit("/insights"))
    assert len(found) == 55
    assert visit(found["1970: 1 item"]).keys == ["WEB-1"]


def test_an_unknown_choice_falls_back_to_the_default(visit, items):
    assert "Items by status" in visit("/insights", by="title", measure="__class__").text


def test_explain_shows_each_step_with_its_size(visit, items):
    page = visit("/explain", q="crash status:qa ")
    steps = dict(re.findall(r'<b>([^<]*)</b>\s*<span class="mono.*\s*.*"size">(\d+)', page.html))
    assert (steps["crash"], steps["status:qa"]) == ("2", "1")


def test_explain_shows_the_tree_of_a_query_that_finds_nothing(visit, items):
    assert "How Redis answers this query" in visit("/explain", q="crash -crash ").text
    assert "How Redis answers this query" in visit("/explain", q="->").text


def test_a_chart_of_a_number_that_no_item_has_says_so(visit, items):
    assert "has any estimate" in visit("/insights", q="timeout", measure="sum").text
    assert "has any estimate" not in visit("/insights", q="crash", measure="sum").text

"""Every view, and whatever is saved or exported from it, goes by the same query."""

import csv
import io
import re
from datetime import UTC, datetime
from html import unescape

import pytest

from tracker import actions
from tracker.models import Membership, Project, Role, SavedSearch


@pytest.mark.parametrize(
    "address", ["/?q=nginx", "/board?q=nginx&rank=exact", "/insights?q=nginx&by=owner&step=week"]
)
def test_a_saved_search_reopens_as_it_was(address, visit, client, items):
    html = visit(visit(address).link("Save this search")).html
    view = re.search(r'value="(\w+)" selected', html)[1]
    chart = re.search(r'name="choices"(?: value="([^"]*)")?', html)[1] or ""
    sent = {"name": "Proxies", "query": "nginx", "view": view, "choices": unescape(chart)}
    assert client.post("/searches/new", sent).url == visit().link("Proxies") == address


def test_a_saved_chart_cannot_change_its_query(visit, jeff):
    SavedSearch.objects.create(
        owner=jeff, name="Odd", query="a", view="insights", choices="q=b&x=1"
    )
    assert visit().link("Odd") == "/insights?q=a"


def test_insights_groups_as_the_query_does(visit, items):
    page = visit("/insights", q="group:owner ", by="type")
    assert "Items by owner" in page.text and visit(page.link("ada")).query == "owner:ada "


def test_the_bars_are_of_the_period_chosen(visit, make_item):
    for year, status in (2019, "qa"), (2020, "qa"), (2020, "open"), (2021, "qa"):
        make_item("Old", status=status, created=datetime(year, 6, 1, tzinfo=UTC))
    page = visit("/insights", start="2020-01-01", end="2020-12-31")
    assert "created from 1 Jan 2020 until 31 Dec 2020" in page.text and "QA 1" in page.text
    assert visit(page.link("QA")).keys == ["WEB-2"]


def test_rows_show_the_date_that_the_query_asks_about(visit, make_item):
    days = {"created": 2019, "closed": 2020, "updated": 2021}
    make_item("Old", status="closed", **{n: datetime(y, 6, 1, tzinfo=UTC) for n, y in days.items()})
    for name, year in days.items():
        assert f"1 Jun {year}" in visit(q=f"{name}:{year}").text


def test_an_export_has_the_lists_order(visit, client, make_item):
    make_item("Other", description="A deadlock")
    make_item("Deadlock")
    for address in "/export?q=deadlock", visit(q="deadlock").link("Export as CSV"):
        text = b"".join(client.get(address).streaming_content).decode("utf-8-sig")
        assert [row["key"] for row in csv.DictReader(io.StringIO(text))] == ["WEB-2", "WEB-1"]


def test_a_browser_that_exports_a_wrong_query_is_shown_what_is_wrong(visit, client):
    reply = client.get("/export?q=status:opne+", headers={"Accept": "text/html"}, follow=True)
    assert reply.status_code == 200 and "Search for status:open" in reply.text


def test_explain_leads_with_the_order(visit, items):
    for query, heading in ("nginx", "Why the rows"), ("sort:key", "The order of the rows"):
        text = visit("/explain", q=query).text
        assert text.index(heading) < text.index("How Redis answers")


def test_a_new_projects_list_invites_its_members_to_fill_it(visit, jeff, items):
    project = Project.objects.create(key="NEW", name="Mobile", is_public=True)
    assert "no items yet" not in visit(q="project:NEW is:open").text
    Membership.objects.create(project=project, user=jeff, role=Role.MEMBER)
    page = visit(q="project:NEW is:open")
    assert "Mobile has no items yet" in page.text
    assert page.link("Report an item").endswith("?project=NEW")
    actions.create_item(jeff, project, title="First", status="closed")
    assert "No items match" in visit(q="project:NEW is:open").text

import csv
import io
import re
from html import unescape

import pytest

from search.meaning import similarity
from tracker.models import Project

QUERY = "nginx upload timeout behind proxy "


@pytest.fixture
def items(make_item):
    make_item("Nginx upload timeout", description="It stops behind schedule")
    make_item("Notes", description=f" {'and so on ' * 50} ".join(QUERY.split()), status="qa")


def test_a_close_match_is_marked_and_left_out_of_all_that_counts(visit, client, items):
    page = visit(q=QUERY)
    assert page.keys == ["WEB-1", "WEB-2"]
    assert page.text.count("Close match") == 1 and "Lacks proxy" in page.text
    assert "1 item + 1 close match, not counted, exported or bulk-edited" in page.text
    assert {name for name, (count, _) in page.facet("status").items() if count} == {"qa"}
    export = b"".join(client.get(page.link("Export as CSV")).streaming_content).decode("utf-8-sig")
    assert [row["key"] for row in csv.DictReader(io.StringIO(export))] == ["WEB-2"]
    assert "1 item" in visit(page.link("Edit all matches")).text
    assert visit(q=f"{QUERY} sort:created").keys == ["WEB-2"]
    assert "1 of 2" in visit(page.link("Nginx upload timeout")).text


def test_the_api_lists_the_pages_rows_only_if_asked(client, visit, items):
    def search(**more):
        reply = client.get("/api/search", {"q": QUERY, **more}).json()
        return reply["total"], [(i["key"], i.get("exact"), i.get("lacks")) for i in reply["items"]]

    Project.objects.update(is_public=True)
    assert search() == (1, [("WEB-2", None, None)])
    assert search(close="true") == (1, [("WEB-1", False, ["proxy"]), ("WEB-2", True, None)])
    assert search(close="true", offset=1, limit=1) == (1, [("WEB-2", True, None)])
    assert client.get("/api/status").json() == {"model": "off", "awaiting_model": False}


def test_a_keystroke_leaves_the_model_out_and_its_links_keep_that_order(
    keystroke, visit, items, settings, tmp_path, monkeypatch
):
    settings.SEARCH_MODEL_DIR, asked = tmp_path, []
    monkeypatch.setattr(similarity, "passage", lambda title, text: asked.append(title))
    page = keystroke(QUERY, caret=len(QUERY))
    assert "data-unrefined" in page.html
    assert "rank=words" in visit(page.link("Nginx upload timeout")).link("Results")
    assert "data-unrefined" not in keystroke("nginx", caret=5).html
    assert asked == []
    assert "data-unrefined" not in visit(q=QUERY).html
    assert asked == [QUERY.strip()]


def test_a_keystroke_leaves_a_close_matchs_snippet_for_later(keystroke, visit, items):
    page = keystroke(QUERY, caret=len(QUERY))
    assert "Lacks proxy" in page.text and "schedule" not in page.text
    assert "schedule" in visit(unescape(re.search(r'data-late="([^"]+)', page.html)[1])).text


def test_a_duplicate_names_its_original_to_those_who_see_it(
    visit, client, make_item, public_project
):
    make_item("Again", project=public_project, status="closed", duplicate_of=make_item("First"))
    assert "Duplicate of WEB-1" in visit().text
    client.logout()
    assert "WEB-1" not in visit(q="again").html


def test_a_mistyped_filter_is_pointed_out_above_close_matches(visit, items):
    page = visit(q="nginx upload timeout lable:ui")
    assert "WEB-1" in page.keys and "There is no filter “lable”" in page.text
    assert visit(page.link("Search for")).query == "nginx upload timeout label:ui"


def test_stop_words_do_not_choose_the_snippet(visit, make_item):
    make_item("Crash", description=f"When the day began. {'More. ' * 90} Then the disk was full.")
    assert visit(q="when the disk ").marks == ["disk"]


def test_explain_says_why_each_row_is_where_it_is(visit, items):
    text = visit("/explain", q=QUERY).text
    assert text.index("1. WEB-1") < text.index("Lacks proxy") < text.index("2. WEB-2")
    assert "Has every keyword in its title" in visit("/explain", q="nginx").text
    assert "Why the rows" not in visit("/explain", q="nginx sort:created").text

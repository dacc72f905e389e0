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


def exported(client, address):
    text = b"".join(client.get(address).streaming_content).decode("utf-8-sig")
    return [row["key"] for row in csv.DictReader(io.StringIO(text))]


def counts(page, facet):
    return {name: count for name, (count, _) in page.facet(facet).items() if count}


def test_a_mixed_list_marks_its_close_rows_and_edits_only_the_others(visit, client, items):
    page = visit(q=QUERY)
    assert page.keys == ["WEB-1", "WEB-2"] and "1 item and 1 close match" in page.text
    assert page.html.count('aria-label="Close match"') == 1 and "Lacks" not in page.text
    assert 'title="Lacks proxy"' in page.html
    assert "Lacks proxy" in visit(page.link("What they lack")).text
    assert "Change 1 item" in visit(page.link("Edit all matches")).text
    assert "1 of 2" in visit(page.link("Nginx upload timeout")).text
    assert exported(client, f"/export?q={QUERY}") == ["WEB-2"]


def test_close_matches_can_be_hidden_in_every_view(visit, client, items):
    page = visit(visit(q=QUERY).link("Exact only"))
    assert page.keys == visit(page.link("Board")).keys == ["WEB-2"]
    assert counts(page, "status") == {"qa": 1}
    assert visit("/insights", q=QUERY, rank="exact").link("QA").endswith("rank=exact")
    assert exported(client, page.link("Export as CSV")) == ["WEB-2"]
    assert visit(page.link("Show close matches")).keys == ["WEB-1", "WEB-2"]


def test_a_list_of_close_matches_works_as_any_other(visit, keystroke, client, make_item, ada):
    make_item("Upload of photos stalls", owner=ada, status="qa")
    make_item("Upload of photos stalls when they are large", labels=["ios"])
    make_item("Unrelated", labels=["web"])
    query = "large photos upload stalls badly "
    page = visit(q=query)
    assert page.keys == ["WEB-2", "WEB-1"] and "The 2 closest, with no exact match" in page.text
    assert "0 items" not in page.text and "≈" not in page.text
    assert (counts(page, "status"), counts(page, "label")) == (
        {"new": 1, "qa": 1},
        {"ios": 1, "": 1},
    )
    assert counts(visit(q=query, **{"find-label": "o"}), "label") == {"ios": 1}
    ticked = keystroke(query, tick="+owner:ada")
    assert ticked.keys == ["WEB-1"] and ticked.facet("owner")["ada"] == (1, True)
    assert keystroke(query, sort="key-asc").keys == ["WEB-1", "WEB-2"]
    assert visit("/board", q=query).keys == visit(q=f"{query} group:status").keys == page.keys
    charts = visit("/insights", q=query)
    assert "New 1" in charts.text and "QA 1" in charts.text and "2 created" in charts.html
    assert exported(client, page.link("Export as CSV")) == page.keys


@pytest.mark.parametrize(("exact", "first_page"), [(1, 25), (15, 25), (22, 32), (40, 35)])
def test_close_matches_push_no_exact_one_off_the_first_page(exact, first_page, visit, make_item):
    query = f"the {QUERY}"
    scattered = f" {'and so on ' * 50} ".join(query.split())
    matches = {make_item("Notes", description=scattered).key for _ in range(exact)}
    for _ in range(30):
        make_item(QUERY)
    first, last = visit(q=query), visit(q=query, page=9)
    assert len(first.keys) == first_page and len(matches & {*first.keys}) == min(exact, 25)
    assert matches <= {*first.keys, *last.keys}
    if exact > 25:
        assert len(last.keys) == 15 and "36–50 of 50" in last.text
        assert "page=2" in visit(last.link("Notes")).link("Results")
        assert "page=" not in visit(f"/items/{first.keys[-1]}", q=query).link("Results")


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
    assert "Lacks proxy" in page.html and "schedule" not in page.text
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
    assert "Lacks proxy" in visit("/explain", q=f"{QUERY} sort:created").text
    assert "Why the rows" not in visit("/explain", q="nginx sort:created").text

import re

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from search import CatchingUp, Unavailable
from search.searcher import Searcher
from tracker.models import Comment, Project
from tracker.views.search import rows
from tracker.views.search.syntax import SYNTAX

VIEWS = ["/", "/insights", "/explain"]


def test_the_url_alone_gives_the_whole_page(visit, items):
    page = visit(q="nginx")
    assert sorted(page.keys) == ["WEB-1", "WEB-2"]
    assert "2 items" in page.text
    assert 'id="q" name="q" type="text" value="nginx"' in page.html


def test_a_keystroke_gives_the_same_rows_and_never_the_box(visit, keystroke, items):
    reply = keystroke("cra")
    assert reply.keys == visit(q="cra").keys != []
    assert 'id="q"' not in reply.html
    assert "<html" not in reply.html


@pytest.mark.parametrize("url", VIEWS)
def test_replies_are_timed_and_never_confused_by_a_cache(visit, keystroke, items, url):
    for reply in (visit(url, q="nginx").response, keystroke("nginx", url).response):
        assert re.fullmatch(r"engine;dur=\d+\.\d+", reply["Server-Timing"])
        assert "HX-Request" in reply["Vary"]
        assert "no-store" in reply["Cache-Control"]


def test_a_facet_ignores_its_own_selection_and_keeps_its_order(visit, items):
    page = visit(q="nginx status:open ")
    assert list(page.facet("status").items()) == [
        ("new", (0, False)),
        ("open", (1, True)),
        ("in_progress", (0, False)),
        ("qa", (1, False)),
        ("closed", (0, False)),
    ]
    assert page.facet("owner") == {"jeff": (1, False)}


@pytest.mark.parametrize("name", ["priority", "owner", "label"])
def test_none_is_listed_only_when_a_match_lacks_the_value_or_it_is_ticked(visit, items, name):
    assert "" not in visit(q="timeout ").facet(name)
    assert visit(q="disk ").facet(name)[""] == (1, False)
    assert visit(q=f"timeout no:{name} ").facet(name)[""] == (0, True)


def test_every_count_is_what_ticking_that_value_alone_gives(visit, items):
    page = visit(q="status:open,qa,new ")
    for name in ("status", "type", "priority", "owner", "label", "milestone", "project"):
        assert page.facet(name)
        for value, (count, _) in page.facet(name).items():
            assert len(visit(q=page.query, select=name, **{name: value}).keys) == count


def test_ticks_are_written_into_the_query(client, keystroke, items):
    ticks = {"select": "status", "status": ["open", "qa"]}
    assert keystroke("ngin", **ticks).query == "status:open,qa ngin"
    assert keystroke("status:qa ", select="status").query == ""
    assert keystroke("", select="owner", owner="").query == "no:owner "
    assert client.get("/", {"q": "", **ticks})["Location"] == "/?q=status%3Aopen%2Cqa+"


def test_a_single_tick_changes_what_the_text_selects(keystroke, items):
    for text, ticks, expected in (
        ("status:qa ngin", ["+status:open", "+status:new", "-status:qa"], "status:open,new ngin"),
        ("owner:@me ", ["-owner:jeff"], ""),
        ("label:UI ", ["+label:", "-label:ui"], "no:label "),
        ("", ["+label:a:b", "", "+nothing:x"], "label:a:b "),
    ):
        assert keystroke(text, tick=ticks).query == expected
    typed_on = keystroke("ngin", tick="+status:qa", then="x owner:ad", caret=14)
    assert typed_on.query == "status:qa nginx owner:ad"
    assert 'data-query="status:qa nginx owner:ada "' in typed_on.html


def test_a_tick_keeps_a_query_for_both_labels(visit, keystroke, items):
    both = "label:ops label:ui "
    assert keystroke(both, tick="+label:db").query == "label:ops label:ui label:db "
    assert keystroke(f"{both}label:db ", tick="-label:db").query == both
    assert keystroke("label:a,b label:c ", tick="-label:a").query == "label:b label:c "
    assert visit(q=both, select="label", label=["ui", "ops"]).query == both
    counts = visit(q=both).facet("label")
    assert counts["ops"] == (2, True)
    for value, (count, _) in counts.items():
        assert len(visit(q=both, select="label", label=value).keys) == count


def test_finding_a_value_reaches_past_the_largest_and_keeps_the_ticks(visit, make_item):
    make_item("Many", labels=[f"area-{n}" for n in range(30)])
    make_item("Rare", labels=["zebra"])
    assert "zebra" not in visit().facet("label")
    found = visit(q="label:area-3 ", **{"find-label": "EBR"}).facet("label")
    assert found == {"area-3": (1, True), "zebra": (1, False)}


def test_sorting_by_several_columns(keystroke, items):
    reply = keystroke("", sort="estimate-desc,key-asc")
    assert reply.query == "sort:estimate-desc,key-asc "
    assert reply.keys == ["WEB-3", "WEB-2", "WEB-1", "WEB-4"]
    offered = re.findall(r'name="sort" value="([^"]*)"', reply.html)
    assert {"estimate-asc,key-asc", "key-asc", "estimate-desc,key-asc,status-asc"} < set(offered)


def test_paging_reaches_every_match_once(visit, make_item):
    keys = [make_item(f"Fault {n}").key for n in range(55)]
    pages = [visit(q="fault sort:key-asc", page=page).keys for page in (1, 2, 3)]
    assert [key for page in pages for key in page] == keys
    assert visit(q="fault sort:key-asc", page=10**14).keys == pages[2]
    for nonsense in ("0", "-1", "x", "²", "9" * 5000):
        assert visit(q="fault sort:key-asc", page=nonsense).keys == pages[0]


def test_rows_stay_in_place_after_an_edit(keystroke, items):
    reply = keystroke("is:open ", keep=[item.pk for item in items])
    assert reply.keys == ["WEB-1", "WEB-2", "WEB-3", "WEB-4"]
    assert '<li id="WEB-3" class="row gone"' in reply.html
    assert "1 row no longer matches" in reply.text


def test_closing_rows_does_not_hide_the_next_page(keystroke, make_item):
    closed = [make_item("Fault", status="closed") for _ in range(5)]
    still_open = [make_item("Fault") for _ in range(25)]
    reply = keystroke("is:open ", keep=[item.pk for item in closed + still_open[:20]])
    assert 'page=1" rel="next"' in reply.html


def test_rows_are_checked_again_for_visibility(client, keystroke, items, otto):
    assert rows.load([items[0].pk], AnonymousUser()) == []
    client.force_login(otto)
    assert keystroke("", keep=items[0].pk).keys == []
    assert "Nginx" not in keystroke("nginx", "/snippets", keep=items[0].pk).html


def test_a_correction_is_named_and_can_be_refused(visit, items):
    page = visit(q="exeption ")
    assert "exeption also matched exception" in page.text
    assert page.marks == ["Exception"]
    assert visit(page.link("Search exactly")).keys == []


def test_a_pasted_error_can_be_searched_as_plain_text(visit, make_item):
    make_item("NOT NULL constraint failed")
    page = visit(q="NOT NULL constraint failed")
    assert page.keys == ["WEB-1"] and "The closest item, with no exact match" in page.text
    assert "1 item" in visit(page.link("Search as plain text")).text


def test_a_pasted_line_break_still_parts_two_words(visit, items):
    assert visit(q="nginx\r\ncrash").query.split(" ") == ["nginx", "", "crash"]


def test_a_wrong_value_is_named_with_the_nearest_right_one(visit, items):
    page = visit(q="status:opne ")
    assert "“opne” is not a value of status" in page.text
    assert visit(page.link("Search for status:open")).keys == ["WEB-1"]


def test_an_empty_result_says_what_to_drop(visit, items):
    page = visit(q="nginx status:closed ")
    assert "Drop status:closed 2 items" in page.text
    assert len(visit(page.link("Drop status:closed")).keys) == 2


def test_an_empty_tracker_says_what_to_do(client, visit):
    assert "No items yet" in visit().text
    client.logout()
    assert "Sign in to see" in visit().text


def test_completions_come_with_a_caret(keystroke, items):
    assert 'data-query="owner:jeff "' in keystroke("owner:je", caret=8).html
    assert 'role="option"' not in keystroke("owner:je").html


@pytest.mark.parametrize(
    ("error", "heading"),
    [(Unavailable("Redis is away."), "Search is unavailable"), (CatchingUp(), "is catching up")],
)
def test_an_outage_is_a_503_that_keeps_the_query(visit, keystroke, monkeypatch, error, heading):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(Searcher, "search", fail)
    for reply in (visit(q="nginx"), keystroke("nginx")):
        assert (reply.response.status_code, reply.query) == (503, "nginx")
        assert heading in reply.text
        assert "No items" not in reply.text


def test_only_a_superuser_is_offered_to_remove_the_demo(client, visit, root):
    Project.objects.create(key="DEMO", name="Demo", is_public=True, is_demo=True)
    assert "remove the demo" not in visit().text
    client.force_login(root)
    assert visit().link("remove the demo") == "/demo/remove"


def test_the_export_link_gives_the_matches(client, visit, items):
    exported = client.get(visit(q="login").link("Export as JSON Lines")).getvalue()
    assert [b"WEB-3" in line for line in exported.splitlines()] == [True]


def test_the_help_shows_only_queries_that_run(keystroke, items):
    for examples in SYNTAX.values():
        for query, _ in examples:
            assert 'id="total"' in keystroke(f"{query} ").html, query


def test_the_query_count_does_not_grow_with_rows(visit, make_item, jeff):
    def queries_after_adding(count):
        for n in range(count):
            item = make_item("Fault", owner=jeff, labels=[f"label-{n}"])
            Comment.objects.create(item=item, author=jeff, body="A deadlock")
        visit(q="deadlock")
        with CaptureQueriesContext(connection) as queries:
            assert len(visit(q="deadlock").marks) >= count
        return len(queries)

    assert queries_after_adding(2) == queries_after_adding(20)


def test_no_parameter_gives_a_server_error(client, visit, items):
    pieces = st.sampled_from(
        ["nginx", "+label:", "status:", "owner:", "sort:", "-", '"', "(", " ", "\0", "@me"]
    )
    text = st.lists(pieces | st.text(max_size=3), max_size=5).map("".join)
    names = ["q", "page", "caret", "sort", "status", "label", "find-owner", "keep", "by", "of"]
    names += ["tick", "then"]

    @settings(max_examples=150)
    @given(st.sampled_from([*VIEWS, "/snippets"]), st.dictionaries(st.sampled_from(names), text))
    def check(url, parameters):
        parameters |= {"select": [name for name in ("status", "label") if name in parameters]}
        assert client.get(url, parameters, follow=True).status_code in (200, 204)

    check()

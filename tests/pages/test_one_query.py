"""Every part of the page works on the same reading of the query, and the same view of the index."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tracker.models import SavedSearch
from tracker.search_index import searcher_for

TRACE = (
    "GatewayError: upstraem failed status:500 at /srv/app/proxy.js:12 in "
    "forward(request) [worker_3] after retry_limit=5 was reached"
)


@pytest.fixture
def traced(make_item):
    make_item("Proxy fails", description=TRACE.replace("upstraem", "upstream"), status="qa")
    make_item("Proxy fails again", description=TRACE.replace("upstraem", "upstream"))


@pytest.mark.parametrize(
    ("edit", "written", "found"),
    [
        ({}, "", 2),
        ({"tick": "+status:qa"}, "status:qa ", 1),
        ({"select": "status", "status": ["qa", "new"]}, "status:qa,new ", 2),
        ({"sort": "key-asc"}, "sort:key-asc ", 2),
        ({"group": "type"}, "group:type ", 2),
    ],
)
def test_a_pasted_trace_is_kept_as_it_was_pasted(edit, written, found, traced, keystroke):
    shown = keystroke(TRACE, **edit)
    assert (shown.query, len(shown.keys)) == (written + TRACE, found)


def test_a_tick_beside_a_trace_can_be_taken_back(traced, keystroke):
    ticked = keystroke(TRACE, tick="+status:qa")
    assert ticked.facet("status")["qa"] == (1, True)
    assert keystroke(ticked.query, tick="-status:qa").query == TRACE


@pytest.mark.parametrize("label", ["[ui]", "{api}", "a;b", "wont(fix)", 'a"b', "x:y"])
def test_any_value_can_be_ticked_beside_a_trace(label, traced, make_item, keystroke):
    item = make_item("Proxy", description=TRACE, labels=[label])
    shown = keystroke(TRACE, tick=f"+label:{label}")
    assert (shown.keys, shown.facet("label")[label]) == ([item.key], (1, True))


def test_a_scope_before_a_trace_holds(traced, keystroke, jeff):
    assert searcher_for(jeff).counts([f"in:title {TRACE}", f"in:body {TRACE}"]) == [0, 2]
    assert keystroke(f"in:body {TRACE}", sort="key-asc").query == f"sort:key-asc in:body {TRACE}"


@pytest.mark.parametrize("url", ["/board", "/insights", "/explain", "/items/bulk-edit"])
def test_every_view_reads_a_trace(url, traced, visit):
    shown = visit(url, q=TRACE)
    assert shown.response.status_code == 200 and "is not a value" not in shown.text


def test_a_trace_is_saved(traced, client, visit):
    client.post("/searches/new", {"name": "Proxy", "query": TRACE})
    assert SavedSearch.objects.get().query == TRACE


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("log in", "status:closed log in"),
        ("type:bug log -out in", "type:bug status:closed log -out in"),
        ("log in ", "log in status:closed "),
    ],
)
def test_a_tick_parts_no_words(typed, written, keystroke):
    assert keystroke(typed, tick="+status:closed").query == written


@pytest.mark.parametrize(
    "typed", ["", "ngin", "nginx cras", "label:ops zebra", "disk status:new f"]
)
def test_a_keystroke_takes_seven_queries_at_most(typed, items, keystroke):
    keystroke("warm")
    with CaptureQueriesContext(connection) as queries:
        keystroke(typed, caret=len(typed))
    statements = [each["sql"] for each in queries]
    assert len(statements) <= 7 and sum("search_indexstate" in each for each in statements) == 1

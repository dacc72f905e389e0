import re

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext

from search import Unavailable
from tests.api.conftest import api_as
from tracker.api import schemas, searching
from tracker.exports import item_format


def keys(reply):
    return [item["key"] for item in reply.json()["items"]]


def test_a_search_gives_items_facets_and_corrections(api, jeff, make_item):
    make_item("Uncaught exception", owner=jeff, labels=["ui"])
    make_item("Another exception")
    make_item("Unrelated")
    reply = api.get("/api/search", {"q": "exeption "})
    results = schemas.SearchResults.model_validate(reply.json(), extra="forbid")
    assert (results.total, results.corrections) == (2, {"exeption": ["exception"]})
    assert {each.value: each.count for each in results.facets["owner"]} == {"jeff": 1, None: 1}
    assert (
        " ".join(results.facets) == "status type priority owner label milestone project resolution"
    )
    assert re.fullmatch(r"engine;dur=\d+\.\d+", reply["Server-Timing"])


def test_a_trailing_space_finishes_the_word(api, make_item):
    make_item("Configuration")
    totals = [api.get("/api/search", {"q": q}).json()["total"] for q in ("co", "co ")]
    assert totals == [1, 0]


@pytest.mark.parametrize(
    ("limit", "offset", "page"),
    [(2, 1, ["WEB-2", "WEB-3"]), (0, 0, []), (1000, 3, ["WEB-4"]), (5, 10**30, [])],
)
def test_any_page_has_the_whole_total(api, make_item, limit, offset, page):
    for _ in range(4):
        make_item("Bug")
    reply = api.get("/api/search", {"q": "sort:key-asc", "limit": limit, "offset": offset})
    assert (reply.json()["total"], keys(reply)) == (4, page)


def test_without_a_token_only_public_items_count(make_item, public_project):
    make_item("Private bug")
    make_item("Public bug", project=public_project)
    reply = api_as(None).get("/api/search?q=bug")
    assert (reply.json()["total"], keys(reply)) == (1, ["PUB-1"])


def test_rows_are_checked_again_whatever_the_index_says(make_item, public_project):
    private, public = make_item("Private"), make_item("Public", project=public_project)
    rows = item_format.summaries([private.pk, 10**6, public.pk], AnonymousUser())
    assert [row["key"] for row in rows.values()] == ["PUB-1"]


def test_results_are_in_the_item_format(api, ada, jeff, project, make_item):
    full = make_item(
        "Every field",
        priority="high",
        owner=jeff,
        reporter=ada,
        labels=["b", "É", "a", "Z"],
        milestone=project.milestones.create(name="2.0"),
        estimate=1.5,
        original={"status": "Triage"},
    )
    records = item_format.records([full.pk, make_item("None").pk])
    for record in records:
        del record["description"], record["comments"]
    assert api.get("/api/search?q=sort:key-asc").json()["items"] == records


def test_a_search_takes_a_handful_of_queries(api, jeff, make_item):
    for n in range(12):
        make_item("Bug", owner=jeff, labels=[f"label{n}"])
    api.get("/api/search")
    with CaptureQueriesContext(connection) as queries:
        assert len(keys(api.get("/api/search"))) == 12
    assert len(queries) <= 8


def test_a_wrong_value_comes_with_a_suggestion(api):
    reply = api.get("/api/search", {"q": "status:opne "})
    assert reply.status_code == 400
    assert "opne" in reply.json()["error"]
    assert reply.json()["suggestion"].strip() == "status:open"


def test_unavailable_search_is_a_503(api, monkeypatch):
    def unavailable(viewer, **options):
        raise Unavailable("Search is down.")

    monkeypatch.setattr(searching, "searcher_for", unavailable)
    reply = api.get("/api/search")
    assert (reply.status_code, reply.json()) == (503, {"error": "Search is down."})


def test_similar_takes_a_title_or_an_item(api, make_item):
    make_item("Login button does nothing")
    make_item("Nothing happens on the login button")
    make_item("Invoices are rounded wrongly")
    assert keys(api.get("/api/similar", {"title": "rounded invoices", "limit": 1})) == ["WEB-3"]
    like_the_first = keys(api.get("/api/similar?to=WEB-1"))
    assert like_the_first[0] == "WEB-2"
    assert "WEB-1" not in like_the_first


def test_aggregate_sums_by_group_largest_first(api, jeff, vera, make_item):
    make_item("One", owner=jeff, estimate=1.5)
    make_item("Two", owner=jeff, estimate=2)
    make_item("Three", estimate=8)
    make_item("Four", owner=vera)
    groups = api.get("/api/aggregate?by=owner&sum=estimate").json()["groups"]
    sums = [(each["value"], each["count"], each["sum"]) for each in groups]
    assert sums == [(None, 1, 8), ("jeff", 2, 3.5), ("vera", 1, 0)]
    assert api.get("/api/aggregate?by=owner").json()["groups"][0]["value"] == "jeff"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("search?limit=1001", "1000"),
        ("search?limit=-1", "limit"),
        ("search?offset=-1", "offset"),
        ("search?offset=NaN", "offset"),
        ("similar", "title"),
        ("similar?title=a&to=WEB-1", "title"),
        ("aggregate?by=colour", "owner"),
        ("aggregate?sum=title", "estimate"),
    ],
)
def test_a_bad_parameter_is_named(api, url, cause):
    reply = api.get(f"/api/{url}")
    assert (reply.status_code, cause in reply.json()["error"]) == (400, True)

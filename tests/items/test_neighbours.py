"""The items that search puts beside an item: likely duplicates, next and previous."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext


def linked(response):
    return re.findall(r'href="/items/([A-Z]+-\d+)[?"]', response.text)


def steps(response):
    return re.findall(r'data-move="-?1" [^>]*href="/items/([A-Z]+-\d+)', response.text)


def test_likely_duplicates_come_only_from_visible_projects(client, make_item, public_project):
    make_item("Checkout is slow, says a secret report")
    for title in ("Checkout is slow", "Slow checkout", "Wrong logo"):
        make_item(title, project=public_project)
    assert linked(client.get("/items/PUB-1/similar")) == ["PUB-2"]
    typed = client.get("/items/similar", {"title": "slow checkout"})
    assert sorted(linked(typed)) == ["PUB-1", "PUB-2"]


def test_next_and_previous_follow_the_query(client, jeff, make_item):
    for title in ("Slow", "Other", "Slow", "Slow"):
        make_item(title)
    client.force_login(jeff)
    page = client.get("/items/WEB-3", {"q": "slow sort:key-desc"})
    assert "2 of 3" in page.text
    assert steps(page) == ["WEB-4", "WEB-1"]


@pytest.mark.parametrize("query", ["other", "status:opne "])
def test_an_item_opens_from_a_query_that_does_not_list_it(client, jeff, make_item, query):
    make_item("Slow"), make_item("Other")
    client.force_login(jeff)
    page = client.get("/items/WEB-1", {"q": query})
    assert "<h1>Slow</h1>" in page.text and steps(page) == []


@pytest.mark.parametrize(
    "url",
    ["WEB-1?q=slow", "WEB-1/similar", "bulk-edit?q=slow", "quick-edit?item=WEB-1&field=labels"],
)
def test_the_number_of_queries_does_not_grow_with_the_matches(client, jeff, make_item, url):
    def grow_and_count(names):
        for name in names:
            make_item(f"Slow checkout {name}", labels=[name])
        client.get(f"/items/{url}")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/items/{url}").status_code == 200
        return len(queries)

    client.force_login(jeff)
    assert grow_and_count("ab") == grow_and_count("cdef")

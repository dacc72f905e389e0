"""Crash reports and logs, however long, in the box and the API."""

import random
from contextlib import suppress
from urllib.parse import quote_plus

import pytest

from search import QueryError
from search.query.reading import shortened
from tracker import limits
from tracker.models import Project

TRACE = """java.lang.IllegalStateException: Basket ledger was sealed twice
\tat shop.ledger.Sealer.seal(Sealer.java:{line})
\tat shop.checkout.Cashier.finish(Cashier.java:{line})
\tat shop.web.PayHandler.post(PayHandler.java:{line})"""


def log(lines):
    """Its lines differ in their words as well as their numbers."""
    rng = random.Random(lines)
    names = ("".join(rng.choices("abcdefghij", k=7)) for _ in range(lines))
    return "".join(
        f"12:{n} INFO [pool-{n}] served /{name} in {n} ms\n" for n, name in enumerate(names)
    )


@pytest.fixture
def crash(make_item):
    make_item("Slow pool", description="INFO pool served in 900 ms")
    return make_item("Paying fails", description=TRACE.format(line=4), labels=["shop"])


@pytest.mark.parametrize(("before", "after"), [(0, 3_600), (1_800, 1_800), (3_600, 0), (150, 0)])
def test_a_long_log_is_searched_by_its_error(before, after, crash, client, visit):
    text = log(before) + TRACE.format(line=77) + "\n" + log(after)
    shorter = client.post("/shorten", text, content_type="text/plain").text
    assert len(quote_plus(shorter)) < limits.QUERY_ADDRESS_BYTES
    assert visit(q=shorter).keys[0] == visit(q=text).keys[0] == crash.key

    client.logout()
    Project.objects.update(is_public=True)
    asked = {"q": text, "close": True}
    reply = client.post("/api/search", asked, content_type="application/json").json()
    assert reply["items"][0]["key"] == crash.key
    assert reply["shortened"] == (shorter if len(text) > 10_000 else None)


def test_the_filters_around_a_long_paste_hold(crash, searcher):
    text = f"{log(300)} type:task {TRACE} {log(300)}"
    assert searcher.search(f"label:shop {text} is:open", close=True).pks == [crash.pk]
    assert searcher.search(f"{text} label:other", close=True).pks == []
    for strict in ("-paying", '"slow pool"'):
        for query in (f"{strict} {text}", f"{text} {strict}"):
            assert crash.pk not in searcher.search(query, close=True).pks


def test_a_long_query_is_never_shortened(client, visit):
    query = " OR ".join(f"label:{'x' * 60}{n}" for n in range(90))
    assert client.post("/shorten", query, content_type="text/plain").text == query
    assert visit(q=query).query == query
    assert "The limit is 10,000" in visit(q=f"{query} OR {query}").text


@pytest.mark.parametrize("piece", ["a", "1 ", "a:b ", "-> ", "0xff "])
def test_no_paste_is_shortened_to_a_query_for_everything(piece, crash, searcher):
    with suppress(QueryError):
        assert searcher.count(piece * 11_000) < searcher.count("")
    assert shortened(piece * 11_000, searcher.grammar).strip()


def test_more_than_the_limit_is_refused(client):
    reply = client.post("/shorten", "a log line\n" * 900_000, content_type="text/plain")
    assert reply.status_code == 400 and "200,000" in reply.text


@pytest.mark.parametrize(
    "text",
    [
        "Incident Report: the app was killed while in the background",
        f"{TRACE} Statu:7 label:ViewTitle owner:nil {TRACE}",
    ],
)
def test_a_trace_gets_no_hint_about_a_filter(text, crash, searcher):
    assert searcher.hint(text) is None


def test_only_a_filter_that_was_meant_binds_a_traces_close_matches(crash, searcher):
    assert searcher.search(f"{TRACE} label:ViewTitle {TRACE}", close=True).pks == [crash.pk]
    assert searcher.search(f"{TRACE} label:ViewTitle", close=True).pks == []
    assert "Nothing has" in str(searcher.hint(f"{TRACE} label:ViewTitle"))

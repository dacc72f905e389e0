"""Questions and writes that must take little work, counted in sets, segments and texts read."""

import pytest

from search import QueryError
from search.indexing.status import Status
from search.matching import corrections, resolution
from search.matching.plan import Plan
from search.store.redis import evaluation
from tracker.search_index import item_index, searcher_for


@pytest.mark.parametrize("joint", [" ", "."], ids=["phrase", "token"])
def test_a_long_sequence_asks_for_few_sets(joint, make_item, searcher, monkeypatch):
    words = [f"w{n}" for n in range(1_000)]
    whole = make_item("whole", description=joint.join(words))
    make_item("only the end", description=joint.join(words[1:]))
    requests, original = [], evaluation.ask_script
    monkeypatch.setattr(
        evaluation, "ask_script", lambda *ask: requests.append(ask[2][2]) or original(*ask)
    )

    assert searcher.search(f'"{joint.join(words)}"').pks == [whole.pk]
    assert max(map(len, requests)) < 4_000


def test_remembered_counts_end_with_an_edit(make_item, searcher):
    make_item("receive")
    assert searcher.search("recieve ").corrections == {"recieve": ["receive"]}
    for _ in range(3):
        make_item("recieve")
    assert searcher.search("recieve ").corrections == {}


def test_facets_agree_with_matches_when_an_edit_lands_during_spelling(
    make_item, searcher, monkeypatch
):
    item = make_item("zebra")
    make_item("other", status="open")

    def correct_nothing(context, *_):
        item.title, item.status = "horse", "closed"
        item.save()
        context.status = Status.of(item_index)
        Plan(context).counts([])
        return []

    monkeypatch.setattr(corrections, "is_suspect", lambda *_: True)
    monkeypatch.setattr(corrections, "correct", correct_nothing)
    found = searcher.search("zebra ", facets=["status"])

    assert (found.total, found.facets) == (0, {"status": []})


@pytest.mark.parametrize(
    "query",
    [
        " ".join(f"{n:07}a" for n in range(1_100)),
        " ".join(f"https://example.com/a/b/issues/{n}" for n in range(200)),
        " OR ".join(["has:related"] * 600),
    ],
    ids=["hashes", "addresses", "one filter repeated"],
)
def test_no_query_asks_the_database_once_for_each_word(query, jeff, django_assert_max_num_queries):
    with django_assert_max_num_queries(3 * resolution.MOST_NAMED):
        searcher_for(jeff).search(query)


def test_a_slow_filter_counts_as_several(searcher):
    assert searcher.count(" OR ".join(f"was-in:{n}" for n in range(10))) == 0
    with pytest.raises(QueryError, match=r"11 filters.*count as 110"):
        searcher.count(" OR ".join(f"was-in:{n}" for n in range(11)))

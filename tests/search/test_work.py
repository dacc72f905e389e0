"""Questions and writes that must take little work, counted in sets, segments and texts read."""

import pytest

from search.indexing.status import Status
from search.matching import corrections
from search.matching.plan import Plan
from search.store import evaluation
from tracker.search_index import item_index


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

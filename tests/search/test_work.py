"""Queries that must be answered with little work, counted in sets asked for and texts read."""

import pytest
from django.db import transaction

from search import audit, upkeep
from search.models import Status
from search.results import checks, corrections
from search.results.plan import Plan
from search.store import reader
from tracker.models import Comment
from tracker.search_index import item_index


@pytest.fixture
def texts_read(monkeypatch):
    read, original = [], reader.read_records

    def read_records(keys, pks):
        read.extend(pks)
        return original(keys, pks)

    monkeypatch.setattr(checks.reader, "read_records", read_records)
    return read


def test_a_common_word_is_found_in_one_text_without_reading(make_item, searcher, texts_read):
    with upkeep.bulk(item_index, expected=81):
        for _ in range(40):
            make_item("one", description="the printer jams")
            Comment.objects.create(item=make_item("two"), body="printers again")
        rare = make_item("three", description="princess")
    upkeep.reindex(item_index)
    make_item("four", description="another printer")
    texts_read.clear()

    assert searcher.count("in:body printer ") == 41
    assert searcher.count("in:comments printer ") == 40
    assert searcher.count("in:title,comments printer ") == 40
    assert texts_read == []
    assert searcher.count("in:body princ") == 1
    assert texts_read == [rare.pk]


@pytest.mark.parametrize("joint", [" ", "."], ids=["phrase", "token"])
def test_a_long_sequence_asks_for_few_sets(joint, make_item, searcher, monkeypatch):
    words = [f"w{n}" for n in range(1_000)]
    whole = make_item("whole", description=joint.join(words))
    make_item("only the end", description=joint.join(words[1:]))
    requests, original = [], reader.ask_script
    monkeypatch.setattr(
        reader, "ask_script", lambda *ask: requests.append(ask[2][2]) or original(*ask)
    )

    assert searcher.search(f'"{joint.join(words)}"').pks == [whole.pk]
    assert max(map(len, requests)) < 2_000


def test_remembered_counts_end_with_an_edit(make_item, searcher):
    make_item("receive")
    assert searcher.search("recieve ").corrections == {"recieve": ["receive"]}
    for _ in range(3):
        make_item("recieve")
    assert searcher.search("recieve ").corrections == {}


def test_a_backlog_of_long_texts_takes_several_writes(make_item, searcher):
    before = Status.of(item_index)
    with transaction.atomic():
        for n in range(6):
            make_item("log", description=" ".join(f"{n}{m:05}" for m in range(3_000)))

    assert searcher.count("log ") == 6
    assert int(Status.of(item_index).stamp.split("-")[0]) > int(before.stamp.split("-")[0]) + 1
    assert audit.differences(item_index) == []


def test_facets_agree_with_matches_when_an_edit_lands_during_spelling(
    make_item, searcher, monkeypatch
):
    item = make_item("zebra")
    make_item("other", status="open")

    def correct_nothing(view, *_):
        item.title, item.status = "horse", "closed"
        item.save()
        view.status = Status.of(item_index)
        Plan(view).counts([])
        return []

    monkeypatch.setattr(corrections, "is_suspect", lambda *_: True)
    monkeypatch.setattr(corrections, "correct", correct_nothing)
    found = searcher.search("zebra ", facets=["status"])

    assert (found.total, found.facets) == (0, {"status": []})

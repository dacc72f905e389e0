"""No write stops other people's searches, or makes them wrong."""

from functools import partial
from random import Random
from uuid import UUID

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django_redis import get_redis_connection

from search import upkeep
from search.indexing import audit, compaction, sync
from search.indexing.status import Status
from search.store.redis import writer
from search.store.redis.connection import listen
from tracker.models import ApiToken, Comment, Item, Label
from tracker.search_index import item_index, searcher_for


def log(lines, seed=1):
    random = Random(seed)
    return [str(UUID(int=random.getrandbits(128))) for _ in range(lines)]


@pytest.fixture
def background(monkeypatch):
    """A background process that listens, and has not got round to anything yet."""
    monkeypatch.setattr(compaction, "SMALL_EDITS", 10**9)
    monkeypatch.setattr(writer, "MOST_IN_BUCKET", 10**9)
    with listen([Status.of(item_index).keys.upkeep]):
        yield


@pytest.fixture
def costs(monkeypatch):
    seen, apply = [], writer.Write.apply
    monkeypatch.setattr(
        writer.Write, "apply", lambda write, *to: seen.append(write.moves.cost) or apply(write, *to)
    )
    return seen


@pytest.fixture
def many(project):
    def make(count, **fields):
        Item.objects.bulk_create(
            Item(project=project, number=n + 1, title=f"Item {n}", **fields) for n in range(count)
        )
        upkeep.reindex(item_index)

    return make


def test_only_an_item_with_a_huge_text_waits(background, costs, make_item, searcher, jeff):
    lines, generation = log(3_000), Status.of(item_index).generation
    huge = make_item("A log", description="\n".join(lines), status="qa")
    small = make_item("Another log", description=lines[0])

    found = searcher_for(jeff).search(lines[0])
    assert (found.pks, found.waiting) == ([small.pk], 1)
    assert searcher_for(jeff).search('"a log"').pks == [huge.pk]
    found = searcher_for(jeff).search("status:qa")
    assert (found.pks, found.waiting) == ([huge.pk], 0)
    assert searcher_for(AnonymousUser()).search("log ").waiting == 0

    found = searcher.search(f"log {lines[-1]}")  # The terminal waits for it.
    assert (found.pks, found.waiting) == ([huge.pk], 0)
    assert sum(costs) > 4 * writer.MOST_COST >= 4 * max(costs)
    assert Status.of(item_index).generation == generation
    assert audit.differences(item_index) == []


def test_every_way_of_searching_says_that_an_item_waits(background, make_item, jeff, client):
    make_item("A log", description=" ".join(log(3_000)))
    make_item("Another log")
    client.force_login(jeff)
    token = {"Authorization": f"Bearer {ApiToken(user=jeff, name='test').issue()}"}
    for page in ("/", "/insights", "/items/bulk-edit"):
        assert "1 item is still being indexed" in client.get(page, {"q": "log"}).text, page
        assert "being indexed" not in client.get(page, {"q": "is:open"}).text, page
    for path in ("/api/search", "/api/aggregate"):
        assert client.get(path, {"q": "log"}, headers=token).json()["waiting"] == 1
    assert client.get("/export", {"q": "log"})["Flyswat-Waiting"] == "1"


def during_a_step(monkeypatch, action):
    """Runs the action once, when the sets have part of a large text."""
    steps, actions = writer.Moves.steps, [action]

    def interrupted(moves):
        for place, step in enumerate(steps(moves)):
            if place and actions:
                # As if the turn had expired.
                get_redis_connection("search").delete(Status.of(item_index).keys.turn)
                actions.pop()()
            yield step

    monkeypatch.setattr(writer.Moves, "steps", interrupted)
    return actions


def test_an_edit_while_a_huge_text_is_indexed(background, make_item, searcher, monkeypatch):
    first, second = log(1_200), log(1_200, seed=2)
    item = make_item("A log", description=" ".join(first))
    edit = partial(
        Item.objects.update, title="Renamed", description=" ".join(second), confidential=True
    )
    left = during_a_step(monkeypatch, edit)
    assert searcher.search(f"renamed {second[0]} is:confidential").pks == [item.pk]
    assert (searcher.counts([first[0], '"log"']), left) == ([0, 0], [])
    assert audit.differences(item_index) == []


def test_an_item_is_deleted_while_its_text_is_indexed(background, make_item, searcher, monkeypatch):
    lines = log(1_200)
    left = during_a_step(monkeypatch, make_item("A log", description=" ".join(lines)).delete)
    assert (searcher.counts([lines[0], "log", "", "-other"]), left) == ([0, 0, 0, 0], [])
    assert audit.differences(item_index) == []


def test_a_backfill_that_ends_halfway_leaves_nothing_wrong(
    background, make_item, jeff, monkeypatch
):
    make_item("A log", description=" ".join(log(2_000)))
    during_a_step(monkeypatch, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        upkeep.maintain(item_index)
    Item.objects.update(description="Gone")
    assert searcher_for(jeff).search("gone ").waiting == 1
    upkeep.bring_up_to_date()
    assert searcher_for(jeff).count("gone ") == 1
    assert audit.differences(item_index) == []


def test_a_text_that_no_write_can_take_is_indexed_by_a_rebuild(background, make_item, searcher):
    lines, generation = log(20_000), Status.of(item_index).generation
    item = make_item("A log", description=" ".join(lines))
    assert searcher.search(lines[7]).pks == [item.pk]
    assert Status.of(item_index).generation != generation


@pytest.mark.parametrize("numbers", [3_000, 12_000], ids=["little by little", "at once"])
def test_words_do_not_pile_up_in_one_bucket(numbers, make_item, monkeypatch):
    monkeypatch.setattr(compaction, "SMALL_EDITS", 10**9)
    for start in range(100_000, 112_000, numbers):
        make_item("Ids", description=" ".join(map(str, range(start, start + numbers))))
    redis, keys = get_redis_connection("search"), Status.of(item_index).keys
    assert max(map(redis.hlen, redis.keys(f"{keys.buckets}?*"))) <= writer.MOST_IN_BUCKET


def test_a_sync_that_cannot_be_confirmed_forces_no_rebuild(many, searcher, monkeypatch):
    many(300)
    generation = Status.of(item_index).generation
    with monkeypatch.context() as failing:
        failing.setattr(sync, "MOST_DONE_OVER", 400)
        failing.setattr(sync, "_confirm", lambda *_: 1 / 0)
        Item.objects.update(status="qa")
        for _ in range(3):
            with pytest.raises(ZeroDivisionError):
                searcher.count("")
    assert searcher.count("status:qa") == 300
    assert Status.of(item_index).generation == generation


def test_a_backlog_of_texts_takes_several_short_writes(background, costs, make_item, jeff):
    with transaction.atomic():
        for seed in range(8):
            make_item("log", description=" ".join(log(200, seed)))
    found = searcher_for(jeff).search("log ")
    assert (found.total, found.waiting) == (8, 0)
    assert len(costs) > 2 and max(costs) <= 2 * writer.MOST_COST


def test_lookups_and_numbers_change_without_reading_a_text(many, searcher, texts_read, jeff):
    many(2_500, description="Some words", owner=jeff)
    Comment.objects.create(item=Item.objects.first(), author=jeff, body="More words")
    generation = Status.of(item_index).generation
    texts_read.clear()

    Item.objects.update(estimate=7, status="qa")
    jeff.username = "geoff"
    jeff.save()
    Item.objects.filter(number__lte=400).delete()

    assert searcher.count("estimate:7 status:qa owner:geoff words") == 2_100
    assert texts_read == []
    assert Status.of(item_index).generation == generation


def test_a_renamed_label_is_the_only_text_read(many, searcher, texts_read):
    many(1_200, description="Some words")
    label = Label.objects.create(name="old words")
    label.items.add(*Item.objects.all())
    texts_read.clear()

    label.name = "new"
    label.save()

    assert searcher.counts(["label:new", '"new"', '"old"', '"words"']) == [1_200, 1_200, 0, 1_200]
    assert set(texts_read) == {"labels"}
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("served", [False, True])
def test_filters_are_right_during_an_import(served, many, project, jeff, request):
    many(300, status="open")
    if served:
        request.getfixturevalue("background")
    searcher = searcher_for(jeff)
    with upkeep.bulk(item_index, expected=600):
        Item.objects.filter(number__lte=250).update(status="closed")
        assert searcher.count("status:open") == 50
        Item.objects.bulk_create(
            Item(project=project, number=n, title="Imported", description="word " * 500)
            for n in range(301, 601)
        )
        found = searcher.search("imported")
        assert (searcher.count(""), found.waiting, found.importing) == (600, 300, True)
    found = searcher.search("imported")
    assert (found.total, found.waiting, found.importing) == (300, 0, False)

"""A search writes nothing and waits for no writer, and still finds whatever has had a reply."""

import math
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django_redis import get_redis_connection
from redis import Redis
from redis import TimeoutError as RedisTimeout

from search import CatchingUp, Unavailable, upkeep
from search.indexing import sync, updates
from search.indexing.status import Status
from search.models import IndexState
from search.store.reader import Reader
from search.store.redis import writer
from search.store.redis.connection import listen
from tests.installation import eventually
from tracker.models import ApiToken, Item
from tracker.search_index import item_index, search_unattended, searcher_for
from tracker.views.search import rows


@contextmanager
def stopped_in(owner, name, work, monkeypatch):
    """Within, another thread is at `work`, and has stopped just before it calls this function."""
    reached, may_go_on, original = threading.Event(), threading.Event(), getattr(owner, name)

    def stop(*arguments):
        reached.set()
        may_go_on.wait()
        return original(*arguments)

    monkeypatch.setattr(owner, name, stop)
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(lambda: (work(), connection.close()))
        try:
            assert reached.wait(30)
            yield
        finally:
            may_go_on.set()
    done.result()


@contextmanager
def long_transaction():
    """Within, another connection has the index's state locked. On SQLite, everything else too."""
    begun, may_end = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            IndexState.objects.update(done=0)
            begun.set()
            may_end.wait()
        connection.close()

    (thread := threading.Thread(target=hold)).start()
    try:
        assert begun.wait(30)
        yield
    finally:
        may_end.set()
        thread.join()


def close_all():
    Item.objects.update(status="closed")


@pytest.mark.parametrize(
    ("step", "closed"), [((writer.Write, "apply"), 0), ((sync, "_confirm"), 1)]
)
def test_a_writer_that_has_had_no_reply_is_not_waited_for(
    step, closed, make_item, jeff, monkeypatch
):
    make_item("Crash")
    with stopped_in(*step, close_all, monkeypatch), long_transaction():
        with CaptureQueriesContext(connection) as queries:
            assert searcher_for(jeff).counts(["crash", "is:closed"]) == [1, closed]
        assert {each["sql"].split()[0] for each in queries} == {"SELECT"}
    assert searcher_for(jeff).count("is:closed") == 1


def test_a_webhook_does_wait_for_it(make_item, jeff, monkeypatch):
    make_item("Crash")
    monkeypatch.setattr(upkeep, "SECONDS_TO_WAIT", 0.1)
    with stopped_in(writer.Write, "apply", close_all, monkeypatch), pytest.raises(CatchingUp):
        search_unattended(jeff, "is:closed", "UTC")


def test_a_tokens_first_search_of_the_day_waits_for_no_transaction(make_item, jeff, client):
    make_item("Crash")
    token = {"Authorization": f"Bearer {ApiToken(user=jeff, name='test').issue()}"}
    with long_transaction():
        assert client.get("/api/search", headers=token).json()["total"] == 1
    client.get("/api/search", headers=token)
    assert ApiToken.objects.get().last_used


def test_a_new_workers_first_page_waits_for_no_transaction(make_item, jeff, client):
    rows._rows._compile.cache_clear()
    make_item("Crash", labels=["ui"])
    client.force_login(jeff)

    def search():
        with closing(connection), CaptureQueriesContext(connection) as queries:
            assert "Crash" in client.get("/", {"q": "crash"}).text
        return {each["sql"].split()[0] for each in queries}

    with long_transaction(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(search).result() == {"SELECT"}


def test_a_write_that_was_answered_and_not_indexed_is_never_passed_over(make_item, jeff):
    make_item("Crash")
    redis = get_redis_connection("search")
    redis.config_set("maxmemory", 1)
    try:
        with listen([Status.of(item_index).keys.writers]):  # Another writer is at work all along.
            close_all()
            with pytest.raises(Unavailable, match="out of memory"):
                searcher_for(jeff).count("is:closed")
    finally:
        redis.config_set("maxmemory", 0)
    assert searcher_for(jeff).count("is:closed") == 1


def test_a_large_write_is_waited_for(make_item, jeff, monkeypatch):
    for _ in range(4):
        make_item("Crash")
    monkeypatch.setattr("search.indexing.status.LARGE_WRITE", 3)
    monkeypatch.setattr(upkeep, "SECONDS_TO_WAIT", 0.1)
    with stopped_in(writer.Write, "apply", close_all, monkeypatch), pytest.raises(CatchingUp):
        searcher_for(jeff).count("is:open")
    assert searcher_for(jeff).count("is:open") == 0


def test_no_search_sees_half_of_a_large_write(make_item, jeff, monkeypatch):
    for _ in range(4):
        make_item("Crash")
    monkeypatch.setattr(sync, "BATCH", 2)
    monkeypatch.setattr(upkeep, "SECONDS_TO_WAIT", 0.1)
    with stopped_in(sync, "_confirm", close_all, monkeypatch), pytest.raises(CatchingUp):
        searcher_for(jeff).count("is:closed")
    assert searcher_for(jeff).count("is:closed") == 4


def test_a_large_text_whose_writer_is_held_up_delays_no_search(make_item, jeff, monkeypatch):
    make_item("Crash here")
    text = " ".join(f"word{n % 900}" for n in range(20_000))
    write = partial(Item.objects.update, description=text)
    with stopped_in(sync, "_confirm", write, monkeypatch), long_transaction():
        Reader.forget(item_index)
        assert searcher_for(jeff).search('"word1 word2"').total == 1


def test_what_a_dead_writer_left_half_indexed_is_finished_first(make_item, jeff, monkeypatch):
    for _ in range(4):
        make_item("Crash")
    apply, steps = writer.Write.apply, iter([True, False])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(updates, "WRITE_VOLUME", 1)
        patch.setattr(writer.Write, "apply", lambda *a: apply(*a) if next(steps) else sys.exit())
        Item.objects.update(description="zebra")
    assert searcher_for(jeff).count("zebra") == 4


def test_searches_that_queue_at_a_frozen_redis_wait_for_it_once(make_item, jeff, monkeypatch):
    make_item("Crash")
    Reader.forget(item_index)  # So that each search has writes to take in first.
    together, tries = threading.Barrier(4), []

    def time_out(*_):
        tries.append(time.sleep(0.5))
        raise RedisTimeout

    def search(_):
        with closing(connection), pytest.raises(Unavailable, match="not answering"):
            searcher = searcher_for(jeff)
            together.wait()
            searcher.count("crash")

    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.setattr("search.store.redis.connection.last_timeout", -math.inf)
        patch.setattr(Redis, "execute_command", time_out)
        list(pool.map(search, range(4)))
    assert len(tries) == 1


def test_a_writer_leaves_nothing_pending_for_the_background_process(team):
    [background] = eventually(lambda: team.flyswat.processes("background"))
    background.suspend()
    team.work()
    assert team.flyswat.shell("print(PendingChange.objects.count())") == "0"
    assert team.search_answers()
    background.resume()

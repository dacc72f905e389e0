"""`reindex --check` notices each kind of damage, and `reindex` mends it."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django_redis import get_redis_connection

from search import upkeep
from search.indexing import audit
from search.indexing.status import Status
from search.store.redis import terms
from tracker.models import Item
from tracker.search_index import item_index


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def word(keys, text):
    return keys.sets + terms.word(text)


DAMAGE = {
    "a raw update": lambda redis, keys: sql("UPDATE tracker_item SET title = 'other'"),
    "a raw change of a number": lambda redis, keys: sql("UPDATE tracker_item SET estimate = 3"),
    "a raw delete": lambda redis, keys: sql("DELETE FROM tracker_item WHERE number = 1"),
    "a lost rare word": lambda redis, keys: redis.hdel(keys.buckets + "!", terms.word("rare")),
    "a lost set": lambda redis, keys: redis.delete(word(keys, "middling")),
    "a lost bitmap": lambda redis, keys: redis.delete(word(keys, "common")),
    "a lost bit": lambda redis, keys: redis.setbit(word(keys, "common"), 7, 0),
    "a stray member": lambda redis, keys: redis.sadd(word(keys, "middling"), 0),
    "a stray set": lambda redis, keys: redis.sadd(word(keys, "stray"), 7),
    "a row that never was": lambda redis, keys: redis.setbit(word(keys, "common"), 900, 1),
    "an unfiled word": lambda redis, keys: redis.hdel(keys.buckets + "!", terms.word("common")),
    "a flush": lambda redis, keys: redis.flushall(),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_found_and_mended(kind, project, capsys):
    titles = ["rare", *["common words"] * 20, *["common middling words"] * 30]
    Item.objects.bulk_create(
        Item(project=project, number=number, title=title) for number, title in enumerate(titles, 1)
    )
    upkeep.reindex(item_index)
    call_command("reindex", "--check")
    assert "matches the database" in capsys.readouterr().out

    DAMAGE[kind](get_redis_connection("search"), Status.of(item_index).keys)
    with pytest.raises(CommandError, match="differs from the database"):
        call_command("reindex", "--check")

    call_command("reindex")
    assert f"Indexed {Item.objects.count()} items." in capsys.readouterr().out
    assert audit.differences(item_index) == []


def test_no_scratch_key_outlives_its_query(make_item, searcher):
    make_item("one two", estimate=1)
    redis = get_redis_connection("search")
    before = set(redis.keys())
    assert searcher.search('("one two" OR -three) estimate:>0', facets=["status"]).total == 1
    assert set(redis.keys()) == before


def test_the_index_page_is_for_administrators(client, root, jeff, make_item):
    make_item("one")
    client.force_login(jeff)
    assert client.post("/admin/search/indexstate/", {"rebuild": "items"}).status_code == 302
    client.force_login(root)
    [report] = client.get("/admin/search/indexstate/").context["reports"]
    assert (report["indexed"], report["stored"], report["waiting"]) == (1, 1, 0)
    assert not report["busy"]

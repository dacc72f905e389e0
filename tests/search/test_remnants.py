"""Deleted and replaced text leaves every store by itself."""

import threading
import time
from unittest.mock import patch

import pytest
import zstandard
from django_redis import get_redis_connection

from search import upkeep
from search.indexing import compaction
from search.indexing.status import Status, current
from search.meaning import service
from search.models import Embedding, FilePart
from search.store.disk import files
from search.store.reader import Reader
from search.store.segments import texts
from tests.installation import eventually
from tracker import actions
from tracker.actions import comments, custom_fields, deleting
from tracker.models import Item, Label
from tracker.search_index import item_index

MARKER = "zqxjmarker"
HOUR = 3600
BACKDATE = """
from django_redis import get_redis_connection
redis = get_redis_connection("search")
[meta] = redis.keys("*!meta")
redis.hincrby(meta, "first_write", -23 * 3600)
"""


def stores_with(word):
    redis = get_redis_connection("search")
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"zset": lambda key: redis.zrange(key, 0, -1),
        b"stream": redis.xrange,
    }
    folder = files.root() / Status.of(item_index).namespace
    contents = {
        "Redis": [(key, readers[redis.type(key)](key)) for key in redis.scan_iter()],
        "edits": [zstandard.decompress(redis.get(key)) for key in redis.keys("*!segment:*")],
        "files": [path.read_bytes() for path in folder.iterdir()],
        "SQL": [zstandard.decompress(part.data) for part in FilePart.objects.all()],
    }
    return {name for name, content in contents.items() if word in repr(content).lower()}


def rebuilds_after(seconds):
    """Whether upkeep does, in a process that starts so much later."""
    before = Status.of(item_index).generation
    Reader.forget(item_index)
    with patch.object(time, "time", return_value=time.time() + seconds):
        assert upkeep.maintain(item_index)
    return Status.of(item_index).generation != before


def edit(item, **wish):
    actions.edit_item(None, item, **wish)


REMOVALS = {
    "title": ({"title": MARKER}, lambda item: edit(item, title="Clean")),
    "description": ({"description": MARKER}, lambda item: edit(item, description="")),
    "item": ({"title": MARKER}, lambda item: deleting.delete_item(None, item)),
    "project": ({"title": MARKER}, lambda item: deleting.delete_project(None, item.project)),
    "label": ({"labels": [MARKER]}, lambda _: deleting.delete_label(None, Label.objects.get())),
    "milestone": ({"milestone": MARKER}, lambda item: edit(item, milestone=None)),
    "value": ({"fields": {"client": MARKER}}, lambda item: edit(item, fields={"client": "Acme"})),
    "field": (
        {"fields": {"client": MARKER}},
        lambda item: custom_fields.delete_field(None, item.project.custom_fields.get()),
    ),
}


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("kind", REMOVALS)
def test_it_is_gone_within_a_day(kind, is_built, project, monkeypatch):
    monkeypatch.setattr(texts, "LARGEST_UNMAPPED", 0)
    values, remove = REMOVALS[kind]
    custom_fields.define_field(None, project, "client")
    item = actions.create_item(None, project, **{"title": "Crash"} | values)
    if is_built:
        upkeep.reindex(item_index)
    remove(item)
    assert not rebuilds_after(HOUR)
    assert stores_with(MARKER)
    assert rebuilds_after(23 * HOUR)
    assert stores_with(MARKER) == set()
    assert not rebuilds_after(100 * HOUR)


def test_so_is_a_comment_whose_segment_was_merged_away(make_item, jeff):
    item = make_item("Crash")
    comments.delete_comment(jeff, actions.add_comment(jeff, item, MARKER))
    for _ in range(compaction.FEWEST_MERGED):
        make_item("Later")
    assert not any(replaced.any() for _, replaced in current(item_index)[1].texts.segments())
    assert "Redis" in stores_with(MARKER)
    assert rebuilds_after(23 * HOUR)
    assert stores_with(MARKER) == set()


def test_later_deletions_do_not_put_the_rebuild_off(make_item):
    make_item(MARKER).delete()
    with patch.object(time, "time", return_value=time.time() + 19 * HOUR):
        make_item("Later").delete()
    assert rebuilds_after(23 * HOUR)


def test_what_is_deleted_during_a_rebuild_goes_with_the_next(make_item):
    make_item(MARKER)
    upkeep.reindex(item_index, lambda done, _: done and Item.objects.all().delete())
    assert {"files", "SQL"} <= stores_with(MARKER)
    assert rebuilds_after(23 * HOUR)
    assert stores_with(MARKER) == set()


@pytest.mark.parametrize("model", ["running", "off", "unavailable"])
def test_its_vectors_go_too(model, make_item, model_folder, settings, tmp_path):
    def run_until(folder, condition):
        settings.SEARCH_MODEL_DIR, stop = folder, threading.Event()
        (thread := threading.Thread(target=service.run, args=[stop])).start()
        try:
            eventually(condition)
        finally:
            stop.set()
            thread.join()

    make_item("Kept")
    run_until(model_folder, Embedding.objects.exists)
    kept, gone = Embedding.objects.get(), make_item(MARKER)
    run_until(model_folder, lambda: Embedding.objects.count() == 2)
    gone.delete()
    assert rebuilds_after(23 * HOUR)
    settings.SEARCH_MODEL_FETCH = False
    folder = {"running": model_folder, "off": None, "unavailable": tmp_path}[model]
    run_until(folder, lambda: Embedding.objects.count() < 2)
    assert Embedding.objects.get() == kept


def test_a_server_clears_its_data_folder_after_a_restart(flyswat):
    def stored():
        paths = [flyswat.data / "redis/dump.rdb", *flyswat.data.glob("index/*/*")]
        return {path.name for path in paths if MARKER.encode() in path.read_bytes()}

    rows = [f'{{"title": "{title}"}}\n' for title in [MARKER, *"x" * 2 * upkeep.SMALL_INDEX]]
    (flyswat.folder / "items.jsonl").write_text("".join(rows))
    flyswat.run("import_items", "items.jsonl", "--project=WEB")
    flyswat.run("reindex")
    flyswat.shell("Item.objects.filter(number=1).delete()")
    server = flyswat.serve()
    before = stored()
    assert {"dump.rdb"} < before
    flyswat.shell(BACKDATE)
    eventually(lambda: before & {path.name for path in flyswat.data.glob("index/*/*")} == set())
    eventually(lambda: not flyswat.processes("--index"))
    server.stop()
    assert stored() == set()

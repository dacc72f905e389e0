"""What edits leave behind is cleared up, and lost or damaged files come back, with no command."""

import os
import shutil
from unittest.mock import Mock

import pytest
from django_redis import get_redis_connection

from search import Unavailable, upkeep
from search.indexing import analysis, audit, compaction, workers
from search.indexing.status import Status, current
from search.models import FilePart
from search.searcher import Searcher
from search.store.disk import files
from search.store.reader import Reader
from search.store.segments import texts
from tracker.models import Item
from tracker.search_index import item_index, searcher_for


def local_files():
    namespace = Status.of(item_index).namespace
    return [files.root() / namespace / name for name in files.local_names(namespace)]


def test_single_edits_leave_few_segments(make_item, searcher):
    items, generation = [make_item("Start") for _ in range(10)], Status.of(item_index).generation
    for turn in range(80):
        Item.objects.filter(pk=items[turn % 10].pk).update(title=f"Edit number {turn}")

    status, reader = current(item_index)
    assert status.generation == generation
    assert len(reader.texts.edits) < compaction.FEWEST_MERGED
    Reader.forget(item_index)
    assert searcher.counts(['"edit number 79"', '"number 69"', "edit", '"start"']) == [1, 0, 10, 0]
    assert audit.differences(item_index) == []


def test_a_long_feed_brings_a_rebuild_which_an_idle_reader_notices(make_item, jeff, monkeypatch):
    monkeypatch.setattr(compaction, "SHORT_FEED", 50)
    idle = current(item_index)[1]
    Reader.forget(item_index)
    for _ in range(12):
        make_item("Later")
    assert get_redis_connection("search").xlen(Status.of(item_index).keys.feed) < 8
    monkeypatch.setattr("search.store.reader._readers", {item_index: idle})
    assert searcher_for(jeff).count("later") == 12


def test_a_new_reader_needs_no_segment_that_was_merged_away(make_item):
    make_item("Null pointer")
    [first] = current(item_index)[1].texts.edits
    for _ in range(compaction.FEWEST_MERGED):
        make_item("Null pointer")
    redis, key = get_redis_connection("search"), Status.of(item_index).keys.segment(first.name)
    assert redis.ttl(key) > 0
    redis.delete(key)
    Reader.forget(item_index)
    assert Searcher(item_index).count('"null pointer"') == compaction.FEWEST_MERGED + 1


@pytest.mark.parametrize("limit", ["SMALL_EDITS", "FEW_DELETED"])
def test_enough_edits_or_deletions_bring_a_rebuild(limit, make_item, searcher, monkeypatch):
    kept, gone = make_item("Kept"), make_item("A secret")
    before = Status.of(item_index).generation
    monkeypatch.setattr(compaction, limit, 0)
    gone.delete()

    status, reader = current(item_index)
    assert status.generation != before and not reader.texts.edits
    assert searcher.search("kept OR secret").pks == [kept.pk]
    assert {path.name.partition("-")[0] for path in local_files()} == {status.generation}
    assert not any(b"secret" in path.read_bytes() for path in local_files())


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xff" * 64)


DAMAGE = {
    "deleted": os.unlink,
    "emptied": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "overwritten": overwrite,
    "without a folder": lambda path: shutil.rmtree(path.parent, ignore_errors=True),
}


@pytest.mark.parametrize("in_use", [False, True])
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_file_is_made_again(kind, in_use, make_item, jeff, monkeypatch):
    searcher = searcher_for(jeff)
    monkeypatch.setattr(texts, "LARGEST_UNMAPPED", 0)
    make_item("Null pointer", status="qa")
    upkeep.reindex(item_index)
    make_item("Pointer null, null pointer")
    generation = Status.of(item_index).generation
    assert searcher.count('"null pointer"') == 2
    assert len(local_files()) == 3

    for path in local_files():
        DAMAGE[kind](path)
    if not in_use:
        Reader.forget(item_index)

    found = searcher.search('"null poin', facets=["status"])
    assert (found.total, len(found.facets["status"])) == (2, 2)
    assert Status.of(item_index).generation == generation


@pytest.mark.parametrize("remains", [None, b"damaged"])
@pytest.mark.parametrize("original", ["snapshot", "texts", "edit"])
def test_the_index_is_rebuilt_if_an_original_is_lost_too(original, remains, make_item, jeff):
    searcher = searcher_for(jeff)
    make_item("Null pointer")
    upkeep.reindex(item_index)
    make_item("Null pointer")
    redis, parts = get_redis_connection("search"), FilePart.objects.filter(name__contains=original)
    parts.update(data=remains) if remains else parts.delete()
    for key in redis.keys(f"*segment:{original}*"):
        redis.set(key, remains) if remains else redis.delete(key)
    Reader.forget(item_index)
    files.delete_copies(Status.of(item_index).namespace, [path.name for path in local_files()])
    assert searcher.count('"null pointer"') == 2


def test_a_folder_that_cannot_be_written_is_named_as_the_trouble(searcher, settings, tmp_path):
    (tmp_path / "file").touch()
    settings.SEARCH_INDEX_DIR = tmp_path / "file"
    Reader.forget(item_index)
    with pytest.raises(Unavailable, match="cannot keep its files"):
        searcher.count("")


def test_a_rebuilds_processes_give_way_only_while_search_answers(make_item, searcher, monkeypatch):
    make_item("Null pointer")
    monkeypatch.setattr(analysis, "HEAVY", 0)
    monkeypatch.setattr(workers, "run", run := Mock(wraps=workers.run))
    upkeep.reindex(item_index)
    assert run.call_args.args[2] == workers.NICENESS
    get_redis_connection("search").flushall()
    assert searcher.count('"null pointer"') == 1
    assert run.call_args.args[2] == 0


def test_upkeep_goes_on_when_another_process_rebuilds_during_a_merge(make_item, monkeypatch):
    merge = compaction.merge_edits
    monkeypatch.setattr(compaction, "merge_edits", Mock())
    for _ in range(compaction.FEWEST_MERGED):
        make_item("Null pointer")

    def merge_too_late(index, reader):
        monkeypatch.setattr(compaction, "merge_edits", Mock())
        upkeep.reindex(index)
        merge(index, reader)

    monkeypatch.setattr(compaction, "merge_edits", merge_too_late)
    assert not upkeep.maintain(item_index, may_rebuild=False)
    assert not Status.of(item_index).rebuild_wanted
    assert upkeep.maintain(item_index, may_rebuild=False)

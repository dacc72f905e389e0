"""Files that are damaged in the middle of some work stop nothing, and spoil nothing."""

import json
import os
import shutil

import pytest
from django.core.management import call_command

from search import upkeep
from search.indexing import analysis, audit, differences, inversion
from search.indexing.status import Status
from search.store.disk import files, mapped
from search.store.segments import texts
from tracker.models import Item
from tracker.search_index import item_index


def overwrite(path, byte=b"\x7f"):
    with path.open("r+b") as file:
        file.write(byte * path.stat().st_size)
    os.utime(path, ns=(0, 0))  # The clock may not have ticked since the file was made.


DAMAGE = {
    "overwritten": overwrite,
    "zeroed": lambda path: overwrite(path, b"\0"),
    "emptied": lambda path: os.truncate(path, 0),
    "without a folder": lambda path: shutil.rmtree(path.parent, ignore_errors=True),
}


@pytest.fixture
def damage_before(make_item, monkeypatch):
    """Has every file damaged just before the first call of a function. Gives a list of those."""
    monkeypatch.setattr(texts, "LARGEST_UNMAPPED", 0)
    make_item("Null pointer", status="qa")
    upkeep.reindex(item_index)

    def damage_before(owner, name, kind):
        original, damaged = getattr(owner, name), []

        def call(*args, **kwargs):
            monkeypatch.setattr(owner, name, original)
            folder = files.root() / Status.of(item_index).namespace
            damaged.extend(folder / each for each in files.local_names(folder.name))
            for path in damaged:
                DAMAGE[kind](path)
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, call)
        return damaged

    return damage_before


MOMENTS = {
    "writing a segment": (mapped, "write"),
    "opening a file": (mapped.MappedFile, "_compare_checksum"),
    "making the sets": (inversion.Inversion, "sets"),
}


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_rebuild_finishes(moment, kind, damage_before):
    generation, damaged = Status.of(item_index).generation, damage_before(*MOMENTS[moment], kind)
    call_command("reindex")
    assert damaged and Status.of(item_index).generation != generation
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize("count", [1, upkeep.SMALL_IMPORT + 1])
def test_an_import_finishes(count, kind, damage_before, searcher, tmp_path):
    (path := tmp_path / "items.jsonl").write_text(f"{json.dumps({'title': 'Imported'})}\n" * count)
    damaged = damage_before(differences, "add_moves", kind)
    call_command("import_items", path, project="WEB")
    assert damaged and searcher.counts(["imported", "status:qa"]) == [count, 1]
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("kind", ["overwritten", "zeroed"])
@pytest.mark.parametrize("moment", [(differences, "add_moves"), (analysis, "gather")])
def test_an_edit_is_indexed_rightly(moment, kind, damage_before, searcher, caplog):
    damaged = damage_before(*moment, kind)
    Item.objects.update(title="Stack overflow")
    assert damaged and not caplog.records
    assert searcher.counts(["overflow", "pointer", "status:qa"]) == [1, 0, 1]
    assert audit.differences(item_index) == []

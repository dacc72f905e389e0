"""What indexing adds to a save, and how long larger writes take to become searchable."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from unittest.mock import patch

from django.db.models import signals

from benchmarks.speed import corpus, edits, site, slowlog
from benchmarks.speed.bench import Bench
from benchmarks.speed.servers import manage
from benchmarks.speed.timing import Spread, timed
from search.indexing.status import Status
from search.schema import touched
from search.tracking import bulk_write
from tracker import actions
from tracker.exports.item_format import records
from tracker.search_index import item_index, searcher_for

SAVES_A_TITLE = 3
PAUSE_SECONDS = 0.03  # People's saves do not come back to back.
MANY = 1_000
BESIDE_SERVE = "A save, indexed, beside `serve`"
UNINDEXED = "A save, with no indexing"


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    slowlog.start(bench.redis)
    with site.running(bench):
        _saves(bench, "warm-up")
        taken = {BESIDE_SERVE: _saves(bench, "beside serve")}
    taken["A save, indexed, with no `serve`"] = _saves(bench, "alone")
    pks = [item.pk for item in bench.sample("many", MANY)]
    taken[f"Bulk edit of {len(pks):,} items, until searchable"] = [_bulk_edit(bench, pks)]
    taken[f"`import_items` of {len(pks):,} items, indexed"] = [_import(bench, pks)]
    if bench.copies == 1:
        taken["`import_items` of the corpus into a new tracker, indexed"] = [_first_import(bench)]
    held = slowlog.finish(bench.redis)
    with _unnoticed():  # Last, since it leaves the index behind.
        taken[UNINDEXED] = _saves(bench, "unindexed")

    indexed, bare = (Spread.of(taken[name]).median for name in (BESIDE_SERVE, UNINDEXED))
    bench.figures.aim("A save beside `serve`, median, ms", indexed, 2 * bare)
    bench.tabulate(
        "Writing",
        taken,
        "A save is a new status, title or comment, with its permission check, history and"
        f" notifications. These writes held Redis for {held:.1f} ms at most.",
    )


def _saves(bench: Bench, purpose: str) -> list[float]:
    times = []
    for edit in edits.of(bench.sample(purpose, SAVES_A_TITLE * bench.options.titles)):
        time.sleep(PAUSE_SECONDS)
        times.append(timed(edit.save, bench.viewer)[0])
    return times


def _bulk_edit(bench: Bench, pks: list[int]) -> float:
    def edit() -> int:
        actions.bulk_edit(bench.viewer, pks, add_labels=["benchmarked"])
        return searcher_for(None).count("label:benchmarked")

    took, found = timed(edit)
    _check_found(found, pks)
    return took


def _import(bench: Bench, pks: list[int]) -> float:
    copies = (record | {"key": None} for record in records(pks))
    file = bench.folder / "import.jsonl"
    file.write_text("".join(f"{json.dumps(copy)}\n" for copy in copies))
    took, _ = timed(manage, "import_items", file, "--project=BENCHMARKED")
    _check_found(searcher_for(None).count("project:BENCHMARKED"), pks)
    return took


def _first_import(bench: Bench) -> float:
    with (
        TemporaryDirectory(dir=bench.folder) as folder,
        patch.dict(os.environ, FLYSWAT_DATA_DIR=folder, REDIS_URL=""),
    ):
        manage("reindex")
        return timed(manage, "import_items", *bench.options.corpus)[0]


def _check_found(found: int, pks: list[int]) -> None:
    if found != len(pks):
        raise RuntimeError(f"{len(pks):,} items were written, and a search found {found:,}.")


@contextmanager
def _unnoticed() -> Iterator[None]:
    """Nothing but the index listens to these signals."""
    before = Status.of(item_index)
    heard = (signals.pre_save, signals.post_save, signals.m2m_changed, bulk_write, touched)
    with ExitStack() as stack:
        for signal in heard:
            stack.enter_context(patch.multiple(signal, receivers=[], sender_receivers_cache={}))
        yield
    if Status.of(item_index) != before:
        raise RuntimeError("The index noticed the saves that were meant to go without it.")

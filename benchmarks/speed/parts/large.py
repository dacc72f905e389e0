"""How long other people's searches wait while one person makes a very large write."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from uuid import UUID

import django
from django.db.models import Count

from benchmarks.speed import corpus, site, slowlog
from benchmarks.speed.bench import Bench
from benchmarks.speed.report import Cell
from benchmarks.speed.servers import manage
from benchmarks.speed.timing import timed
from tracker import actions
from tracker.exports.item_format import records
from tracker.models import Item, Label
from tracker.search_index import searcher_for

ESTIMATED = 20_000
CLOSED = 4_000
UUID_LINE = 37
PAUSE_SECONDS = 0.02


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    label = Label.objects.annotate(uses=Count("items")).latest("uses")
    pks = list(Item.objects.values_list("pk", flat=True)[:ESTIMATED])
    writes: dict[str, Callable[[], object]] = {
        "A description of 100 kB of UUIDs": partial(_describe, pks[0], _log(bench, 100_000)),
        "The same, of 3 MB": partial(_describe, pks[1], _log(bench, 3_000_000)),
        "The same, of 10 MB": partial(_describe, pks[2], _log(bench, 10_000_000)),
        f"An estimate on {len(pks):,} items": partial(actions.bulk_edit, None, pks, estimate=7),
        f"A new name for a label on {label.uses:,} items": partial(_rename, label.pk),
        f"An import that closes {CLOSED:,} items": partial(manage, "import_items", _closing(bench)),
    }
    rows: list[tuple[Cell, ...]] = []
    with (
        site.serving(bench) as served,
        served.visitor() as visitor,
        ProcessPoolExecutor(1, get_context("spawn"), django.setup) as writer,
    ):
        writer.submit(_until_searchable, int).result()
        for name, write in writes.items():
            slowlog.start(bench.redis)
            done, waits = writer.submit(_until_searchable, write), list[float]()
            while not done.done():
                waits.append(timed(_search, visitor, len(waits))[0])
                time.sleep(PAUSE_SECONDS)
            rows.append((name, done.result(), len(waits), max(waits), slowlog.finish(bench.redis)))
            bench.figures.aim(f"{name}: the longest search, ms", max(waits), 2_000)
    bench.report.table(
        "Searching during large writes",
        ("Write", "Searchable after, s", "Searches", "The longest, ms", "Redis held at most, ms"),
        rows,
        "Every search answered 200, and `is:open` listed no closed item.",
    )


def _search(visitor: site.Visitor, turn: int) -> None:
    query = ("is:open+sort:updated", "crash+windw", '"null+poin')[turn % 3]
    items = json.loads(visitor.api(f"search?q={query}"))["items"]
    # One may close between the search and the reading of its rows. A second look settles that.
    if closed := {item["key"] for item in items if "open" in query and item["status"] == "closed"}:
        again = json.loads(visitor.api(f"search?q={query}"))["items"]
        if stale := closed & {item["key"] for item in again}:
            raise RuntimeError(f"is:open listed {stale}, which are closed.")


def _until_searchable(write: Callable[[], object]) -> float:
    return (timed(write)[0] + timed(searcher_for(None).count, "word")[0]) / 1000


def _log(bench: Bench, size: int) -> str:
    random = bench.random(f"log of {size}")
    return "\n".join(str(UUID(int=random.getrandbits(128))) for _ in range(size // UUID_LINE))


def _describe(pk: int, text: str) -> None:
    actions.edit_item(None, Item.objects.get(pk=pk), description=text)


def _rename(pk: int) -> None:
    label = Label.objects.get(pk=pk)
    label.name = "renamed for the benchmark"
    label.save()


def _closing(bench: Bench) -> Path:
    pks = list(Item.objects.exclude(status="closed").values_list("pk", flat=True)[:CLOSED])
    closing = {"status": "closed", "updated": "2100-01-01T00:00:00Z"}
    file = bench.folder / "import.jsonl"
    file.write_text("".join(f"{json.dumps(record | closing)}\n" for record in records(pks)))
    return file

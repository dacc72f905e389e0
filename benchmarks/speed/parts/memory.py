"""All the memory that `serve` and its Redis take, with mapped pages, each counted once."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.speed import corpus, edits, kinds, servers, site
from benchmarks.speed.bench import Bench

MB = 1e6
CLIENTS = 8
SECONDS_TO_REST = 12  # Redis's allocator gives pages back over ten.


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    with site.serving(bench) as served:
        taken = {"Just started": _at_rest()}
        _use(bench, served, 1)
        taken["After one client's use"] = _at_rest()
        _use(bench, served, CLIENTS)
        taken[f"After {CLIENTS} clients' use, all at once"] = _at_rest()
        with subprocess.Popen([*servers.MANAGE, "reindex"], stdout=subprocess.DEVNULL) as reindex:
            samples = []
            while reindex.poll() is None:
                samples.append(_sizes())
                time.sleep(0.2)
        taken["At the peak of a rebuild, with `reindex`"] = max(samples, key=sum)
        _use(bench, served, CLIENTS - 1)
        taken["After that, and more use"] = _at_rest()
    bench.report.table(
        "Memory",
        ("MB, as proportional set size", "All", "Redis", "Mapped files", "The rest"),
        [(name, sum(each) / MB, *(part / MB for part in each)) for name, each in taken.items()],
        "Use is 1,000 keystrokes, then phrases, tokens, `in:body`, typos, item pages and edits.",
    )


def _use(bench: Bench, served: site.Site, clients: int) -> None:
    purpose = f"use by {clients}"
    items, random = bench.sample(purpose, bench.options.titles), bench.random(purpose)
    queries = [
        *(stroke.query for stroke in bench.keystrokes[:1_000]),
        *kinds.phrases_being_typed(items, random),
        *kinds.in_body(items, random),
        *kinds.tokens(items, random),
        *kinds.typos(items, random),
    ]

    def visit(first: int) -> None:
        with served.visitor() as visitor:
            for query in queries[first::clients]:
                visitor.keystroke(query)
            for item in items[first::clients]:
                visitor.page(f"/items/{item.key}")
                visitor.api(f"similar?to={item.key}")

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(visit, range(clients)))
    for edit in edits.of(items):
        edit.save(bench.viewer)


def _at_rest() -> tuple[int, int, int]:
    time.sleep(SECONDS_TO_REST)
    return _sizes()


def _sizes() -> tuple[int, int, int]:
    """Of every process that this one started. Pages of files that it maps too count in full."""
    redis = mapped = rest = 0
    shared: dict[str, int] = {}
    for process in (this := psutil.Process(), *this.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            maps = process.memory_maps()
            files = {each.path: each.pss for each in maps if "/index/" in each.path}
            if process == this:
                shared = files
            elif "redis" in process.name():
                redis += sum(each.pss for each in maps)
            else:
                mapped += sum(files.values())
                rest += sum(each.pss for each in maps) - sum(files.values())
    return redis, mapped + sum(shared.values()), rest

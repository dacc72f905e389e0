"""A whole keystroke: signed in, with rows, snippets, sidebar and completions rendered."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from benchmarks.speed import corpus, edits, slowlog
from benchmarks.speed.bench import Bench
from benchmarks.speed.report import ratio
from benchmarks.speed.site import Site, warm
from benchmarks.speed.timing import Spread, spread, timed

KEYSTROKES = 1_000
CLIENTS = 16
CROWD_KEYSTROKES = 1_600
EDITS_A_SECOND = 20
FEWEST_EDITS_A_SECOND = 19  # With fewer, the server has not kept up, and the pass proves nothing.
MOST_EDITS = 2_000
SLOWER_BESIDE_EDITS = 1.3
AIMS = Spread(median=5, p95=8)
MOST_KILOBYTES = 8
KEYSTROKES_A_SECOND = 300


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    queries = [stroke.query for stroke in bench.keystrokes[:KEYSTROKES]]
    with warm(bench) as (_, visitor):
        times, replies = zip(*(timed(visitor.keystroke, query) for query in queries), strict=True)
    alone, sizes = Spread.of(times), Spread.of(each.on_the_wire / 1000 for each in replies)
    with warm(bench) as (site, _):
        took, crowded = _crowd(bench, site)
    with warm(bench) as (site, visitor):
        slowlog.start(bench.redis)
        with _editing(bench, site) as saves:
            typing, busy = timed(spread, visitor.keystroke, queries)
        held = slowlog.finish(bench.redis)

    figures = bench.figures
    figures.costs |= {"HTTP keystroke, median": alone.median, "HTTP keystroke, 95th": alone.p95}
    figures.aim("HTTP keystroke, median, ms", alone.median, AIMS.median)
    figures.aim("HTTP keystroke, 95th, ms", alone.p95, AIMS.p95)
    figures.aim("HTTP keystroke, median, kB", sizes.median, MOST_KILOBYTES)
    figures.aim("Time between the crowd's, ms", took / len(crowded), 1000 / KEYSTROKES_A_SECOND)
    figures.aim("Beside edits, 95th, ms", busy.p95, SLOWER_BESIDE_EDITS * alone.p95)
    figures.aim("Time between those edits, ms", typing / len(saves), 1000 / FEWEST_EDITS_A_SECOND)
    passes = (
        ("One client", len(queries), alone),
        (f"Beside {len(saves) / typing * 1000:.1f} edits a second", len(queries), busy),
        (f"{CLIENTS} clients, without pauses", len(crowded), Spread.of(crowded)),
    )
    bench.report.table(
        "A whole keystroke over HTTP",
        ("Load", "Keystrokes", "Median, ms", "95th, ms", "Median ÷ alone", "95th ÷ alone"),
        [(load, count, *times, *map(ratio, times, alone)) for load, count, times in passes],
        f"A reply took {sizes.median:.1f} kB on the wire at the median, and {sizes.p95:.1f} at the"
        f" 95th. The {CLIENTS} clients got {len(crowded) / took * 1000:,.0f} keystrokes a second,"
        f" sharing the machine with the server. Edits came through the API, took"
        f" {Spread.of(saves).median:.1f} ms at the median, and with the keystrokes held Redis for"
        f" {held:.1f} ms at most.",
    )


def _crowd(bench: Bench, site: Site) -> tuple[float, list[float]]:
    """Each client types its own queries."""
    strokes = bench.short_queries("crowd", bench.options.titles)
    queries = [stroke.query for stroke in strokes[:CROWD_KEYSTROKES]]
    share = len(queries) // CLIENTS
    shares = (queries[client * share :][:share] for client in range(CLIENTS))
    with ThreadPoolExecutor(CLIENTS) as clients:
        took, each = timed(lambda: list(clients.map(partial(_type, site), shares)))
    return took, [milliseconds for times in each for milliseconds in times]


def _type(site: Site, queries: list[str]) -> list[float]:
    with site.visitor() as visitor:
        return [timed(visitor.keystroke, query)[0] for query in queries]


@contextmanager
def _editing(bench: Bench, site: Site) -> Iterator[list[float]]:
    """Gives the time of each edit, as it is made."""
    waiting = edits.of(bench.sample("edits beside typing", MOST_EDITS))
    stop, times = threading.Event(), []

    def edit() -> None:
        started = time.monotonic()
        with site.visitor() as visitor:
            for count, each in enumerate(waiting, 1):
                times.append(timed(each.send, visitor)[0])
                if stop.wait(started + count / EDITS_A_SECOND - time.monotonic()):
                    break

    with ThreadPoolExecutor(1) as thread:
        editor = thread.submit(edit)
        try:
            yield times
        finally:
            stop.set()
        editor.result()

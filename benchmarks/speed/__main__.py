"""The command line of the speed benchmark."""

import os
import platform
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import pairwise
from multiprocessing import get_context

import psutil

from benchmarks.speed import corpus, size
from benchmarks.speed.builds import Built
from benchmarks.speed.options import Options, parse
from benchmarks.speed.report import Figures, Report, progress, ratio

METHOD = """\
A keystroke is the top 25, the exact total and eight facets, for a viewer from whom the second \
largest project is hidden. A short query is one to three consecutive words from anywhere in a \
title. It is typed letter by letter, in lower case and without punctuation, and half of them come \
after one or two filters. Whole titles are typed likewise, and reported apart. \
Tantivy ranks by BM25 over the title and the whole text. No query is timed twice in one process. \
Peers index the words, identifier parts and stems that Flyswat finds, and are handed each query \
already parsed, stemmed and corrected; Flyswat does all that on the clock. Every peer's total \
and facet counts are checked against those that Flyswat gives without other spellings, such as \
`log in` for `login`. Flyswat is timed with them."""


def main() -> None:
    options = parse()
    results = options.work / "results" / time.strftime("%Y%m%d-%H%M%S")
    results.mkdir(parents=True, exist_ok=True)
    report = Report(results / "speed.md")
    report.say(f"# Speed\n\n{_machine(options)}. Seed {options.seed}.\n\n{METHOD}")
    original = corpus.imported(options.corpus, options.work)
    took = Built.read(original)
    report.say(
        f"Importing the corpus, without indexing it, took {took.seconds:.1f} s"
        f" ({took.cpu_seconds:.1f} s of CPU)."
    )
    sizes = []
    for copies in sorted(set(options.copies)):
        folder = corpus.copied(original, copies)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            sizes.append(process.submit(size.measure, options, report, folder, copies).result())
        if sizes[-1].engines and not options.no_chart:
            from benchmarks.speed import chart  # Which needs Matplotlib.

            chart.draw([each for each in sizes if each.engines], results / "speed.svg")
    for small, large in pairwise(sizes):
        _growth(report, small, large)
    progress(f"The results are in {results}")
    sys.exit("\n".join(fault for each in sizes for fault in each.faults) or None)


def _machine(options: Options) -> str:
    redis = subprocess.check_output(["redis-server", "--version"], text=True).split()[2]
    return (
        f"{os.cpu_count()} {platform.machine()} cores, {psutil.virtual_memory().total >> 30} GB."
        f" Python {platform.python_version()}, Redis {redis.removeprefix('v=')},"
        f" SQLite {sqlite3.sqlite_version}"
    ) + (f", Tantivy {version('tantivy')}" if "tantivy" in options.peers_at(1) else "")


def _growth(report: Report, small: Figures, large: Figures) -> None:
    data = large.items / small.items
    report.say(f"## From {small.items:,} to {large.items:,} items")
    report.table(
        f"Growth, for {data:g} times the data",
        ("What", "Grew", "Growth ÷ the data's"),
        [
            (name, ratio(cost, small.costs[name]), ratio(cost, small.costs[name] * data))
            for name, cost in large.costs.items()
            if name in small.costs
        ],
    )


if __name__ == "__main__":
    main()

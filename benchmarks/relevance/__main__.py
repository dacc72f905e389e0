"""The command line of the relevance benchmark."""

import argparse
import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.speed import servers
from benchmarks.speed.report import Report, progress


def main() -> None:
    options = _parse()
    misspellings = _read(options.misspellings, ("typed", "meant", "list"))
    pairs = _read(options.duplicates, ("duplicate", "original"))
    with TemporaryDirectory() as scratch:
        folder = options.data or Path(scratch, "data")
        is_new = not (folder.exists() and any(folder.iterdir()))
        with servers.redis_server(Path(scratch)) as redis:
            servers.use_tracker(folder, f"unix://{redis.get_connection_kwargs()['path']}")
            if is_new:
                progress("Importing the corpus")
                servers.manage("import_items", options.corpus)
            django.setup()  # What follows needs it.
            from benchmarks.relevance import duplicates, peers, suggestions, traces, typos
            from benchmarks.relevance.tracker import Tracker
            from benchmarks.speed.meaning import model_running

            progress("Reading the items")
            tracker, report = Tracker(redis), Report(Path(scratch, "report.md"))
            report.say(f"# Relevance\n\n{len(tracker.items):,} items. Times are CPU milliseconds.")
            typos.measure(tracker, misspellings, report)
            bm25 = peers.Bm25()
            progress("Waiting for the model to read the items")
            with model_running():
                duplicates.measure(tracker, pairs, bm25, report)
                traces.measure(tracker, bm25, report)
                suggestions.measure(tracker, report)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.relevance",
        description="Measures typos, close matches, duplicates and suggestions. Prints Markdown.",
    )
    add = parser.add_argument
    add("corpus", type=Path, help="items, as import_items reads them")
    add("misspellings", type=Path, help="tab-separated, with the columns typed, meant and list")
    add("duplicates", type=Path, help="tab-separated keys, with the columns duplicate and original")
    add("--data", type=Path, metavar="FOLDER", help="keeps the corpus and vectors for later runs")
    options = parser.parse_args()
    for file in (options.corpus, options.misspellings, options.duplicates):
        if not file.is_file():
            parser.error(f"{file} is not a file")
    return options


def _read(path: Path, columns: tuple[str, ...]) -> list[tuple[str, ...]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if not set(columns) <= set(rows.fieldnames or ()):
            sys.exit(f"The first line of {path} must name the columns {', '.join(columns)}.")
        return [tuple(row[name].strip() for name in columns) for row in rows]


if __name__ == "__main__":
    main()

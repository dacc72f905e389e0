"""How long each index took to build, and how large it is."""

from functools import partial

from django.db.models import Sum
from django.db.models.functions import Length

from benchmarks.speed import builds, corpus
from benchmarks.speed.bench import Bench
from benchmarks.speed.builds import Built
from benchmarks.speed.options import PEERS
from benchmarks.speed.peers import fts5
from benchmarks.speed.report import progress, ratio
from search.indexing.status import Status
from search.models import FilePart
from search.store.disk import files
from tracker.search_index import item_index

MB = 1e6
FROM_TEXT = "SQLite FTS5, from the text"


def measure(bench: Bench) -> None:
    ours = Built.read(bench.folder)
    built = {"Flyswat": ours}
    if "fts5" in bench.peers:
        built[FROM_TEXT] = _fts5_from_text(bench)
        bench.figures.aim("Rebuild, s", ours.seconds, 2 * built[FROM_TEXT].seconds)
    built |= {PEERS[name]: Built.read(bench.peer_index(name)) for name in bench.peers}
    stored = FilePart.objects.aggregate(size=Sum(Length("data")))["size"]
    text = corpus.text_bytes(bench.folder, bench.copies)
    if bench.copies > 1:
        bench.figures.aim("Redis memory, MB", ours.size / MB, text / MB)
    bench.figures.costs |= {"Rebuild": ours.seconds, "Redis memory": ours.size}
    bench.report.table(
        "Building the index",
        ("Engine", "Seconds", "CPU seconds", "Flyswat's time ÷ this", "MB", "÷ the text", "Built"),
        [
            (name, took, cpu, ratio(ours.seconds, took), size / MB, ratio(size, text), when)
            for name, (took, cpu, size, when) in built.items()
        ],
        f"The text is {text / MB:,.1f} MB. Flyswat, and FTS5 “from the text”, read SQL, cut and"
        " stem the words, and can find phrases. The other builds are handed each item's"
        " words. Sizes are Redis's `used_memory`, or else on disk. Flyswat also has"
        f" {files.local_size(Status.of(item_index).namespace) / MB:,.0f} MB of mapped files, and"
        f" {stored / MB:,.0f} MB in SQL to make them from.",
    )


def _fts5_from_text(bench: Bench) -> Built:
    if not (folder := bench.folder / "fts5-from-text").exists():
        progress(f"Building {FROM_TEXT}")
        builds.make(folder, partial(fts5.build_from_text, tracker=bench.folder / corpus.DATABASE))
    return Built.read(folder)

"""Whether an index that has taken many single edits is as small and as quick as a fresh one."""

from benchmarks.speed import corpus, edits, kinds, site
from benchmarks.speed.bench import Bench
from benchmarks.speed.report import Cell
from benchmarks.speed.timing import spread
from search.indexing import jobs
from search.indexing.status import current
from tracker.search_index import item_index

MB = 1e6
ROUNDS = 4
EDITS_A_ROUND = 2_500


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    generations: set[str] = set()
    rows = [_row(bench, 0, generations)]
    for turn in range(1, ROUNDS + 1):
        with site.running(bench):
            for edit in edits.of(bench.sample(f"wear {turn}", EDITS_A_ROUND)):
                edit.save(bench.viewer)
            jobs.wait(item_index, None)
        rows.append(_row(bench, turn * EDITS_A_ROUND, generations))
    bench.report.table(
        "After single edits",
        ("Edits", "Rebuilds", "Redis, MB", "Segments", "Keystroke, 95th, ms", "Phrase, 95th, ms"),
        rows,
        "Each edit is a new status, title or comment, saved beside `serve`. Nobody runs `reindex`.",
    )


def _row(bench: Bench, edited: int, generations: set[str]) -> tuple[Cell, ...]:
    status, reader = current(item_index)
    generations.add(status.generation)
    items = bench.sample("worn phrases", 5 * bench.options.titles)
    phrases = list(dict.fromkeys(kinds.phrases_being_typed(items, bench.random(f"worn {edited}"))))
    bench.search('"warm up"')
    return (
        f"{edited:,}",
        len(generations) - 1,
        bench.redis.info("memory")["used_memory"] / MB,
        len(reader.texts.built) + len(reader.texts.edits),
        spread(bench.search, [stroke.query for stroke in bench.keystrokes]).p95,
        spread(bench.search, phrases).p95,
    )

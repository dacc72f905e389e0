"""Is the original among the first ten rows for its duplicate: typed in the box, or as an item?"""

from collections.abc import Callable, Sequence

from benchmarks.relevance.peers import Bm25, by_meaning
from benchmarks.relevance.tracker import HALVES, TOP, Tracker, shares, without_model
from benchmarks.speed.report import Cell, Report
from tracker.models import Item

Methods = dict[str, Callable[[Item], list[int]]]


def measure(tracker: Tracker, rows: Sequence[tuple[str, ...]], bm25: Bm25, report: Report) -> None:
    items, similar = tracker.items, tracker.searcher.similar
    pairs = [(items[one], items[other]) for one, other in rows if one in items and other in items]
    if not pairs:
        report.say("No pair of duplicates has both its items in the corpus.")
        return

    def like(item: Item) -> list[int]:
        return similar(item.title, item.description, item.created, item.pk, TOP)

    typed: Methods = {
        "Flyswat": lambda item: tracker.rows(item.title),
        "Flyswat, model off": without_model(lambda item: tracker.rows(item.title)),
        "Flyswat, exact matches only": lambda item: tracker.rows(item.title, close=False),
        "Tantivy, BM25": lambda item: bm25.search(item.title),
        "The model alone": lambda item: by_meaning(tracker, item.title),
    }
    whole: Methods = {
        "Flyswat": like,
        "Flyswat, model off": without_model(like),
        "Flyswat, title and date": lambda item: similar(item.title, "", item.created, item.pk, TOP),
        "The model alone": lambda item: by_meaning(tracker, item.title, item.description),
    }
    for heading, methods in (("A duplicate's title, typed", typed), ("Likely duplicates", whole)):
        report.table(
            f"{heading}: the original is in the top {TOP} ({len(pairs):,} pairs)",
            ("Method", *HALVES, "All"),
            [_row(name, method, pairs) for name, method in methods.items()],
        )


def _row(
    name: str, method: Callable[[Item], list[int]], pairs: list[tuple[Item, Item]]
) -> list[Cell]:
    """The duplicate itself takes no place."""
    hits = [
        original.pk in [pk for pk in method(duplicate) if pk != duplicate.pk][:TOP]
        for duplicate, original in pairs
    ]
    return [name, *shares([original.key for _, original in pairs], hits)]

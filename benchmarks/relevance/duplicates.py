"""Is the original among the ten items most like its duplicate?"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.relevance.tracker import HALVES, Tracker, shares
from benchmarks.speed.entries import words_in
from benchmarks.speed.report import Cell, Report
from search.text.words import stem
from tracker.models import Item

TOP = 10
K1, B = 1.2, 0.75


def measure(tracker: Tracker, rows: Sequence[tuple[str, ...]], report: Report) -> None:
    items, similar = tracker.items, tracker.searcher.similar
    pairs = [(items[one], items[other]) for one, other in rows if one in items and other in items]
    if not pairs:
        report.say("No pair of duplicates has both its items in the corpus.")
        return
    methods: dict[str, Callable[[Item], list[int]]] = {
        "Flyswat": lambda it: similar(it.title, it.description, it.created, it.pk, TOP),
        "Flyswat, title and date": lambda it: similar(it.title, "", it.created, it.pk, TOP),
        "Stemmed BM25 on titles": bm25(list(items.values())),
    }
    originals = [original for _, original in pairs]
    table: list[list[Cell]] = []
    for name, method in methods.items():
        found, spent = tracker.timed(method, [duplicate for duplicate, _ in pairs])
        hits = [original.pk in pks for original, pks in zip(originals, found, strict=True)]
        times = spent if name.startswith("Flyswat") else ("", "")
        table.append([name, *shares([original.key for original in originals], hits), *times])
    report.table(
        f"Duplicates: the original is in the top {TOP} ({len(pairs):,} pairs)",
        ("Method", *HALVES, "All", "Median", "95th"),
        table,
    )


def bm25(items: list[Item]) -> Callable[[Item], list[int]]:
    titles = [Counter(map(stem, words_in(item.title))) for item in items]
    pks = np.array([item.pk for item in items])
    lengths = np.array([title.total() for title in titles])
    damping = K1 * (1 - B + B * lengths / lengths.mean())
    postings = defaultdict(list)
    for place, title in enumerate(titles):
        for word, count in title.items():
            postings[word].append((place, count))

    def search(item: Item) -> list[int]:
        scores = np.zeros(len(items))
        for word in sorted(set(map(stem, words_in(item.title)))):
            places, counts = np.transpose(postings[word])
            rarity = np.log(1 + (len(items) - len(places) + 0.5) / (len(places) + 0.5))
            scores[places] += rarity * counts * (K1 + 1) / (counts + damping[places])
        found = np.flatnonzero((scores > 0) & (pks != item.pk))
        return pks[found[np.argsort(-scores[found], kind="stable")[:TOP]]].tolist()

    return search

"""Is the meant word among those that a misspelling matches?"""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from statistics import fmean

from rapidfuzz import process
from rapidfuzz.distance import OSA

from benchmarks.relevance.tracker import HALVES, Tracker, shares
from benchmarks.speed.report import Cell, Report
from benchmarks.speed.timing import Spread
from search.text.lexicon import sounds
from search.text.stems import stem
from search.text.words import tokens
from tracker.search_index import FACETS

FEWEST_ITEMS = 20
TITLES = 300
CUT = 2
SHORTEST_CUT = 5

Pair = tuple[str, str]


def measure(tracker: Tracker, rows: Sequence[tuple[str, ...]], report: Report) -> None:
    known = {word for word, size in tracker.word_sizes().items() if size >= FEWEST_ITEMS}
    lists: dict[str, list[Pair]] = defaultdict(list)
    for typed, meant, name in rows:
        if meant in known and all(word.isalpha() and word.islower() for word in (typed, meant)):
            lists[name].append((typed, meant))
    if not lists:
        report.say(f"No lower-case misspelling is of a word that {FEWEST_ITEMS} items have.")
    baselines = {"Metaphone alone": by_sound(known), "Meilisearch's rule": by_length(known)}
    for name, pairs in lists.items():
        table = _product_rows(tracker, pairs)
        for method, matches in baselines.items():
            found = [matches(typed) for typed, _ in pairs]
            hits = [meant in each for (_, meant), each in zip(pairs, found, strict=True)]
            table.append([*_row(method, pairs, hits, found), "", ""])
        report.table(
            f"Typos, {name} list: the meant word is matched ({len(pairs):,} pairs)",
            ("Method", *HALVES, "All", "Other words", "Median", "95th"),
            table,
        )
    _needless(tracker, report)


def by_sound(words: Collection[str]) -> Callable[[str], set[str]]:
    """Every word that shares either Double Metaphone code."""
    by_code = defaultdict(set)
    for word in words:
        for code in sounds(word):
            by_code[code].add(word)
    return lambda typed: {word for code in sounds(typed) for word in by_code[code]}


def by_length(words: Collection[str]) -> Callable[[str], set[str]]:
    """One typo from five letters, two from nine. A wrong first letter counts as two."""
    listed = list(words)

    def matches(typed: str) -> set[str]:
        allowed = (len(typed) >= 5) + (len(typed) >= 9)
        near = process.extract(typed, listed, scorer=OSA.distance, score_cutoff=allowed, limit=None)
        return {word for word, edits, _ in near if edits + (word[0] != typed[0]) <= allowed}

    return matches


def _product_rows(tracker: Tracker, pairs: list[Pair]) -> list[list[Cell]]:
    cut = [(typed[:-CUT], meant) for typed, meant in pairs if len(typed) - CUT >= SHORTEST_CUT]
    ways = [
        ("Flyswat", pairs, " "),
        ("Flyswat, no space yet", pairs, ""),
        (f"Flyswat, {CUT} letters short", [(a, b) for a, b in cut if not b.startswith(a)], ""),
    ]
    rows = []
    for method, asked, ending in ways:
        if asked:
            found, spent = _corrections(tracker, [typed + ending for typed, _ in asked])
            hits = [
                stem(meant) in map(stem, (typed, *each)) or meant.startswith(typed + ending)
                for (typed, meant), each in zip(asked, found, strict=True)
            ]
            rows.append([*_row(method, asked, hits, found), *spent])
    return rows


def _row(
    method: str, pairs: list[Pair], hits: list[bool], found: Sequence[Collection[str]]
) -> list[Cell]:
    others = (
        len({*map(stem, each)} - {*map(stem, pair)})
        for pair, each in zip(pairs, found, strict=True)
    )
    return [method, *shares([meant for _, meant in pairs], hits), fmean(others)]


def _corrections(tracker: Tracker, queries: Sequence[str]) -> tuple[list[list[str]], Spread]:
    def ask(query: str) -> list[str]:
        found = tracker.searcher.search(query, facets=FACETS).corrections
        return [word for words in found.values() for word in words]

    return tracker.timed(ask, queries)


def _needless(tracker: Tracker, report: Report) -> None:
    titles = [item.title for _, item in sorted(tracker.items.items())]
    titles = random.Random(1).sample(titles, min(TITLES, len(titles)))
    words = [word for title in titles for token in tokens(title) for word in token]
    typings = {
        "Whole words": [f"{word} " for word in words],
        "Letter by letter": [word[:end] for word in words for end in range(1, len(word) + 1)],
    }
    table: list[list[Cell]] = []
    for name, queries in typings.items():
        distinct = list(dict.fromkeys(queries))
        found, spent = _corrections(tracker, distinct)
        corrected = {query for query, each in zip(distinct, found, strict=True) if each}
        share = fmean(query in corrected for query in queries)
        table.append([name, len(queries), f"{share:.1%}", *spent])
    report.table(
        f"Corrections of the words in {len(titles)} titles, which are mostly spelt right",
        ("Typed as", "Queries", "Corrected", "Median", "95th"),
        table,
    )

"""The same keystrokes in Flyswat's engine and in each peer."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.speed import keystrokes, site, slowlog
from benchmarks.speed.bench import Bench
from benchmarks.speed.keystrokes import Keystroke
from benchmarks.speed.options import PEERS
from benchmarks.speed.peers.base import Answer, Question
from benchmarks.speed.report import Cell, progress, ratio
from benchmarks.speed.timing import Spread, timed
from search.matching import spellings

SLOW_WARM_UP = 20
SECONDS_BETWEEN_KEYS = 0.1
PACED_A_TITLE = 5
BREADTHS = {"Under 100": (0, 100), "100 to 9,999": (100, 10_000), "More": (10_000, math.inf)}
COMPARISON = (
    "Keystrokes",
    "Median, ms",
    "95th, ms",
    "Median ÷ Flyswat's",
    "95th ÷ Flyswat's",
    "Faster than Flyswat",
)


class Taken(NamedTuple):
    """One keystroke, as Flyswat took it."""

    query: str
    milliseconds: float
    question: Question
    answer: Answer
    corrected: bool


class Pair(NamedTuple):
    ours: Taken
    milliseconds: float
    answer: Answer


def measure(bench: Bench) -> None:
    warm_up = _take(bench, bench.warm_up)
    paired = _race(bench, "short queries", warm_up, bench.keystrokes, list(bench.peers))
    titles = keystrokes.letter_by_letter(bench.titles("whole titles", bench.options.titles))
    seen = {*bench.keystrokes, *bench.warm_up}
    fastest = [name for name in bench.peers if name == "tantivy"]
    _race(bench, "whole titles", warm_up, [each for each in titles if each not in seen], fastest)
    if "tantivy" in paired:
        _beside_tantivy(bench, paired["tantivy"])
        _as_served(bench, paired["tantivy"][: PACED_A_TITLE * bench.options.titles])


def _race(
    bench: Bench, kind: str, warm_up: list[Taken], strokes: list[Keystroke], peers: list[str]
) -> dict[str, list[Pair]]:
    """The chart and the targets go by the first race."""
    slowlog.start(bench.redis)
    taken = _take(bench, strokes)
    held = slowlog.finish(bench.redis)
    ours = Spread.of(each.milliseconds for each in taken)
    bench.figures.costs |= {f"Engine, {kind}": ours.median, f"Engine, {kind}, 95th": ours.p95}
    paired = {name: _type_into(bench, name, warm_up, taken) for name in peers}
    bench.figures.engines = bench.figures.engines or {
        "Flyswat": ours,
        **{PEERS[name]: Spread.of(each.milliseconds for each in paired[name]) for name in peers},
    }
    bench.report.table(
        f"A keystroke in the engine: {kind}",
        ("Engine", *COMPARISON, "Same counts"),
        [
            ("Flyswat", len(taken), *ours, "", "", "", ""),
            *(
                (PEERS[name], *_compare(pairs), _check(bench, name, pairs))
                for name, pairs in paired.items()
            ),
        ],
        f"Flyswat corrected a word in {sum(each.corrected for each in taken):,} keystrokes, and"
        f" held Redis for {held:.1f} ms at most. Ratios compare the same keystrokes.",
    )
    return paired


def _take(bench: Bench, strokes: Sequence[Keystroke]) -> list[Taken]:
    """Peers have no other spellings, so they answer a second search, made without those."""
    times = [timed(bench.search, query)[0] for query in [stroke.query for stroke in strokes]]
    with patch.object(spellings, "MOST_VARIED", 0):
        return list(map(partial(_answer, bench), strokes, times))


def _answer(bench: Bench, stroke: Keystroke, took: float) -> Taken:
    results = bench.search(query := stroke.query)
    facets = {
        field: [(each.value, each.count) for each in values]
        for field, values in results.facets.items()
    }
    question = Question.of(stroke, results.corrections, bench.hidden_project)
    answer = Answer(results.total, results.pks, facets)
    return Taken(query, took, question, answer, bool(results.corrections))


def _type_into(bench: Bench, name: str, warm_up: list[Taken], taken: list[Taken]) -> list[Pair]:
    index = bench.peer_index(name)
    progress(f"Typing into {PEERS[name]}")
    if name != "tantivy":
        warm_up = warm_up[:SLOW_WARM_UP]
        taken = bench.random("slow").sample(taken, min(len(taken), bench.options.slow_keystrokes))
    with bench.peers[name].opened(index) as ask:
        for each in warm_up:
            ask(each.question)
        return [Pair(each, *timed(ask, each.question)) for each in taken]


def _compare(pairs: Sequence[Pair]) -> list[Cell]:
    theirs = Spread.of(pair.milliseconds for pair in pairs)
    ours = Spread.of(pair.ours.milliseconds for pair in pairs)
    wins = sum(pair.milliseconds < pair.ours.milliseconds for pair in pairs)
    return [len(pairs), *theirs, *map(ratio, theirs, ours), f"{wins / len(pairs):.0%}"]


def _check(bench: Bench, name: str, pairs: Sequence[Pair]) -> str:
    wrong = [pair for pair in pairs if pair.answer.counts() != pair.ours.answer.counts()]
    for ours, _, answer in wrong:
        progress(f"{ours.query!r}: {answer.counts()} in {name}, not {ours.answer.counts()}")
    if wrong:
        bench.figures.faults.append(f"{PEERS[name]} counted {len(wrong):,} keystrokes differently.")
    return f"{len(pairs) - len(wrong):,} of {len(pairs):,}"


def _beside_tantivy(bench: Bench, pairs: Sequence[Pair]) -> None:
    ours, theirs = bench.figures.engines["Flyswat"], bench.figures.engines["Tantivy"]
    lead = 1 if bench.copies == 1 else 2
    bench.figures.aim("Engine, median, ms", ours.median, theirs.median / lead)
    bench.figures.aim("Engine, 95th, ms", ours.p95, theirs.p95 / (2 * lead))
    bench.report.table(
        "Tantivy on short queries, by the number of matches",
        ("Matches", *COMPARISON),
        [
            (breadth, *_compare(some))
            for breadth, (least, beyond) in BREADTHS.items()
            if (some := [pair for pair in pairs if least <= pair.answer.total < beyond])
        ],
    )


def _as_served(bench: Bench, pairs: Sequence[Pair]) -> None:
    """Between keys a processor's caches go cold, and a keystroke may reach another worker."""
    with site.warm(bench) as (_, visitor):
        ours = Spread.of(visitor.keystroke(each.ours.query).engine for each in _paced(pairs))
    with bench.peers["tantivy"].opened(bench.peer_index("tantivy")) as ask:
        paced = Spread.of(timed(ask, each.ours.question)[0] for each in _paced(pairs))
    tight = Spread.of(each.milliseconds for each in pairs)
    if bench.copies > 1:
        bench.figures.aim("Engine as served, median, ms", ours.median, tight.median / 1.3)
        bench.figures.aim("Engine as served, 95th, ms", ours.p95, tight.p95 / 3)
    bench.report.table(
        "The engine as served, with 100 ms between keys",
        ("Engine", *COMPARISON[:-1]),
        [
            ("Flyswat, with close matches", len(pairs), *ours, "", ""),
            ("Tantivy, with the same pauses", len(pairs), *paced, *map(ratio, paced, ours)),
            ("Tantivy, with none", len(pairs), *tight, *map(ratio, tight, ours)),
        ],
    )


def _paced(pairs: Sequence[Pair]) -> Iterator[Pair]:
    for each in pairs:
        time.sleep(SECONDS_BETWEEN_KEYS)
        yield each

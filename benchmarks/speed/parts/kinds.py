"""Special queries, each against an ordinary keystroke."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from benchmarks.speed import kinds, slowlog
from benchmarks.speed.bench import Bench
from benchmarks.speed.meaning import model_running
from benchmarks.speed.peers.base import PAGE
from benchmarks.speed.report import Cell, ratio
from benchmarks.speed.timing import spread
from search.meaning import state
from tracker.search_index import FACETS

TIMES_AN_ORDINARY_KEYSTROKE = 3
ITEMS_A_QUERY = 5  # Not every item has a long text, or a first word of its own.


@model_running()
def measure(bench: Bench) -> None:
    ordinary = bench.figures.engines.get("Flyswat")
    if not ordinary:
        spread(bench.search, [stroke.query for stroke in bench.warm_up])
        ordinary = spread(bench.search, [stroke.query for stroke in bench.keystrokes])
    rows: list[tuple[Cell, ...]] = []
    for name, (ask, inputs) in _kinds(bench).items():
        if len(distinct := list(dict.fromkeys(inputs))[: 1 + bench.options.titles]) < 2:
            continue
        ask(distinct.pop())
        slowlog.start(bench.redis)
        took = spread(ask, distinct)
        held = slowlog.finish(bench.redis)
        rows.append((name, len(distinct), *took, ratio(took.p95, ordinary.p95), held))
        bench.figures.costs[f"{name}, 95th"] = took.p95
        bench.figures.aim(f"{name}, 95th, ms", took.p95, TIMES_AN_ORDINARY_KEYSTROKE * ordinary.p95)
    bench.report.table(
        "Special queries in the engine",
        ("Kind", "Queries", "Median, ms", "95th, ms", "÷ ordinary 95th", "Redis held at most, ms"),
        rows,
        f"An ordinary keystroke's 95th percentile is {ordinary.p95:.2f} ms.",
    )


def _kinds(bench: Bench) -> dict[str, tuple[Callable[[Any], object], Iterable[Any]]]:
    items = bench.sample("kinds", ITEMS_A_QUERY * bench.options.titles)
    search, searcher, random = bench.search, bench.searcher, bench.random
    typed = kinds.phrases_being_typed(items[::-1], random("typed phrases"))
    starts = dict.fromkeys(["", *(word[:2] for word in kinds.words(items))])
    last_pages = [(each, max(searcher.count(each) - 1, 0) // PAGE * PAGE) for each in starts]
    titles = [item.title for item in bench.sample("close", len(items))]
    close = partial(searcher.search, limit=PAGE, facets=FACETS, close=True)
    return {
        "Typos": (search, kinds.typos(items, random("typos"))),
        "NOT": (search, kinds.negations(items, random("negations"))),
        "Wide ranges": (search, kinds.ranges(items, random("ranges"))),
        "Three-column sorts": (search, kinds.sorts(items, random("sorts"))),
        "The last page": (lambda page: search(*page), last_pages),
        "A 60-word paste": (search, kinds.pastes(items)),
        "Aggregates": (partial(searcher.aggregate, by="owner", of="estimate"), kinds.words(items)),
        "Close matches of a title, by words": (partial(close, meaning=False), titles[::2]),
        "Close matches of a title, with the model": (close, titles[1::2] if state.folder() else []),
        "Similar to a title": (searcher.similar, (item.title for item in items)),
        "Similar to an item": (
            lambda item: searcher.similar(item.title, item.description, item.created, item.pk),
            items[::-1],
        ),
        "Completion": (searcher.complete, kinds.completions(items, random("completions"))),
        "Phrases from titles": (search, kinds.phrases(items, random("phrases"))),
        "Phrases being typed": (search, typed),
        "`in:body`, being typed": (search, kinds.in_body(items, random("in:body"))),
        "Tokens being typed": (search, kinds.tokens(items, random("tokens"))),
        "Phrases of common words": (search, kinds.common_phrases()),
    }

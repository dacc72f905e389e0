"""A whole keystroke in each view of a query, beside the same one in the plain list."""

from functools import partial

from benchmarks.speed.bench import Bench
from benchmarks.speed.report import ratio
from benchmarks.speed.site import warm
from benchmarks.speed.timing import Spread, spread

KEYSTROKES = 500
MOST_TIMES_THE_LIST = 2
# Each view's path, and what stands before the query.
VIEWS = {
    "List": ("/", ""),
    "List, by owner": ("/", "group:owner "),
    "List, by label": ("/", "group:label "),
    "Board": ("/board", ""),
    "Board, by owner": ("/board", "group:owner "),
    "Insights, with trends": ("/insights", ""),
}
# Words soon leave few matches, which is easy for a view. These have thousands.
WIDE = [
    f"{first}{second}"
    for first in ("", "is:open ", "is:closed ", "type:bug ", "has:owner ", "-priority:low ")
    for second in (
        "",
        "has:label ",
        "created:>2012 ",
        "comments:>1 ",
        "no:milestone ",
        "-is:blocked ",
    )
]


def measure(bench: Bench) -> None:
    sets = {
        "Short queries": [stroke.query for stroke in bench.keystrokes[:KEYSTROKES]],
        "Wide filters": WIDE,
    }
    taken: dict[str, dict[str, Spread]] = {kind: {} for kind in sets}
    for name, (path, before) in VIEWS.items():
        with warm(bench) as (_, visitor):
            keystroke = partial(visitor.keystroke, view=path)
            for stroke in bench.warm_up[:10]:
                keystroke(before + stroke.query)
            for kind, queries in sets.items():
                taken[kind][name] = spread(keystroke, (before + query for query in queries))
    rows: list[tuple[str | float, ...]] = []
    for kind, times in taken.items():
        for name, own in times.items():
            rows.append((name, kind, *own, *map(ratio, own, times["List"])))
            if name != "List":
                most = MOST_TIMES_THE_LIST * times["List"].median
                bench.figures.aim(f"{name}, {kind.lower()}, median, ms", own.median, most)
    columns = ("View", "Queries", "Median, ms", "95th, ms", "Median ÷ list", "95th ÷ list")
    bench.report.table("A keystroke in each view", columns, rows)

"""Everything else that people wait for, short of writing."""

from collections.abc import Callable
from contextlib import ExitStack
from urllib.parse import urlencode

from benchmarks.speed import site
from benchmarks.speed.bench import Bench
from benchmarks.speed.keystrokes import plain_words
from benchmarks.speed.servers import manage
from benchmarks.speed.timing import timed

STARTS = 3
COMMANDS = 5


def measure(bench: Bench) -> None:
    items = bench.sample("interfaces", bench.options.titles)
    starts = list(dict.fromkeys(" ".join(plain_words(item.title)[:2]) for item in items))
    queries = [urlencode({"q": start}) for start in starts]
    titles = [urlencode({"title": item.title}) for item in items]
    whole = [urlencode({"q": item.title}) for item in items]
    taken: dict[str, list[float]] = {"`serve`, until it listens": [], "A worker's first search": []}
    started, first = taken.values()

    with site.serving(bench) as served, served.visitor() as visitor:
        pages: dict[str, tuple[Callable[[str], object], list[str]]] = {
            "The search page, whole": (visitor.page, [f"/?{each}" for each in queries]),
            "The item page": (visitor.page, [f"/items/{item.key}" for item in items]),
            "API: search": (visitor.api, [f"search?{each}+" for each in queries]),
            "API: close matches of a title": (
                visitor.api,
                [f"search?close=true&{q}" for q in whole],
            ),
            "API: aggregate": (visitor.api, [f"aggregate?by=owner&{each}" for each in queries]),
            "API: similar": (visitor.api, [f"similar?{each}" for each in titles]),
            "API: an item": (visitor.api, [f"items/{item.key}" for item in items]),
        }
        for name, (get, paths) in pages.items():
            taken[name] = [timed(get, path)[0] for path in paths]
    for start in starts[:STARTS]:
        with ExitStack() as stack:
            started.append(timed(stack.enter_context, site.running(bench))[0])
            first.append(timed(stack.enter_context(served.visitor()).keystroke, start)[0])
    taken["`search --limit 25`"] = [
        timed(manage, "search", "--limit=25", start)[0] for start in starts[:COMMANDS]
    ]
    taken["`export_items`, everything"] = [timed(manage, "export_items")[0]]
    bench.tabulate("Start-up, pages, API and commands", taken)

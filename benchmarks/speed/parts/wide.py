"""Everything else that people wait for, short of writing: each feature, through each way in."""

from contextlib import ExitStack

from benchmarks.speed import site
from benchmarks.speed.bench import Bench
from benchmarks.speed.parts import features
from benchmarks.speed.parts.client import client_of, tabulate
from benchmarks.speed.servers import manage
from benchmarks.speed.timing import timed
from tracker.filters import ItemFilter
from tracker.models import User

SUBJECTS = 3_000
STARTS = 3
COMMANDS = 5


def measure(bench: Bench) -> None:
    items, times = bench.sample("wide", SUBJECTS), bench.options.titles
    with client_of(bench, bench.viewer) as client:
        taken = client.time(items, times, *features.READING)
    admin, _ = User.objects.get_or_create(username="overseer", is_superuser=True, is_staff=True)
    with client_of(bench, admin) as client:
        taken |= client.time(items, times, features.managing, features.administering)
    tabulate(bench, "Pages, API and MCP", taken)

    queries = list(dict.fromkeys(map(features.first_words, bench.sample("commands", times))))
    bench.tabulate(
        "Start-up, commands and Python", _starts(bench, queries) | _calls(bench, queries)
    )


def _starts(bench: Bench, queries: list[str]) -> dict[str, list[float]]:
    with site.serving(bench) as served:
        pass  # Its session outlasts it.
    started, first = [], []
    for query in queries[:STARTS]:
        with ExitStack() as stack:
            started.append(timed(stack.enter_context, site.running(bench))[0])
            first.append(timed(stack.enter_context(served.visitor()).keystroke, query)[0])
    return {"`serve`, until it listens": started, "A worker's first search": first}


def _calls(bench: Bench, queries: list[str]) -> dict[str, list[float]]:
    def execute(query: str) -> list[int]:
        return ItemFilter(statuses=("new", "open"), text=query).execute(bench.viewer)

    return {
        "`search --limit 25`": [
            timed(manage, "search", "--limit=25", query)[0] for query in queries[:COMMANDS]
        ],
        "`export_items`, everything": [timed(manage, "export_items")[0]],
        "`ItemFilter.execute`": [timed(execute, query)[0] for query in queries],
    }

"""Writing through each way in, and every feature again in a tracker of unusual shape."""

from benchmarks.speed import corpus
from benchmarks.speed.bench import Bench
from benchmarks.speed.parts import fixtures
from benchmarks.speed.parts.client import client_of, tabulate
from benchmarks.speed.parts.features import READING, listing, managing, opening, searching, writing
from search import upkeep
from tracker.models import User

SUBJECTS = 1_000
TIMES = 20


def measure(bench: Bench) -> None:
    corpus.keep(bench.folder)
    items, times = bench.sample("outliers", SUBJECTS), min(TIMES, bench.options.titles)
    with client_of(bench, bench.viewer) as client:
        tabulate(bench, "Writing, through each way in", client.time(items, times, writing))

    everywhere = User.objects.create(username="everywhere")
    thread = fixtures.long_thread(items[0])
    filled = fixtures.many_fields(bench.viewer, items, bench.random("fields"))
    fixtures.many_projects(everywhere, items)
    upkeep.bring_up_to_date()

    projects = f"{fixtures.PROJECTS:,} projects"
    with client_of(bench, bench.viewer) as client:
        taken = {
            f"A member of a few of {projects}": client.time(items, times, searching, listing),
            f"{fixtures.COMMENTS:,} comments": client.time([thread], times, opening),
            f"{fixtures.CUSTOM_FIELDS} fields": client.time(filled, times, opening),
        }
    with client_of(bench, everywhere) as client:
        taken[f"An admin of all {projects}"] = client.time(items, times, *READING, managing)
    for case, times_taken in taken.items():
        tabulate(bench, case, {f"{case}: {name}": each for name, each in times_taken.items()})

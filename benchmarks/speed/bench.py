"""One size of tracker, and what every part needs to measure it."""

import shutil
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any, cast

from benchmarks.speed import builds, entries, keystrokes
from benchmarks.speed.builds import Built
from benchmarks.speed.keystrokes import Keystroke
from benchmarks.speed.meaning import model_running
from benchmarks.speed.options import PEERS, Options
from benchmarks.speed.peers.base import FACET_SIZE, PAGE, Peer
from benchmarks.speed.report import Figures, Report, progress
from benchmarks.speed.timing import Spread
from search import upkeep
from search.indexing.status import Status
from search.management.progress import progress_bar
from search.meaning import state
from search.searcher import Results
from tracker import permissions
from tracker.models import Item, Membership, Project, User
from tracker.search_index import FACETS, item_index, searcher_for

EXCERPTS_A_TITLE = 5
"""So many short queries are about as long as one title."""
WARM_UP_TITLES = 3


class Bench:
    def __init__(
        self, options: Options, report: Report, folder: Path, copies: int, redis: Any
    ) -> None:
        self.options, self.report, self.redis = options, report, redis
        self.folder, self.copies = folder, copies
        self.figures = Figures(Item.objects.count())
        self.peers = {
            name: cast(Peer, import_module(f"benchmarks.speed.peers.{name}"))
            for name in options.peers_at(copies)
        }
        for name in self.peers.keys() & options.rebuild:
            for index in folder.glob(f"{name}*"):
                shutil.rmtree(index)

        projects = sorted(Project.objects.all(), key=lambda project: -project.items.count())
        if len(projects) < 2:
            raise SystemExit("The corpus needs two projects, so that one can be hidden.")
        self.hidden_project = projects.pop(1).key
        self.viewer, _ = User.objects.get_or_create(username="benchmark")
        for project in projects:
            Membership.objects.get_or_create(user=self.viewer, project=project)
        self.searcher = searcher_for(self.viewer)

        self.keystrokes = self.short_queries("keystrokes", options.titles)
        others = self.short_queries("warm-up", WARM_UP_TITLES)
        self.warm_up = sorted(set(others) - set(self.keystrokes))

    def random(self, purpose: str) -> Random:
        """Apart for each purpose, so that leaving one part out does not change another."""
        return Random(f"{self.options.seed} {purpose}")

    def sample(self, purpose: str, count: int) -> list[Item]:
        return keystrokes.sample(
            permissions.visible_items(self.viewer), self.random(purpose), count
        )

    def titles(self, purpose: str, count: int) -> list[Keystroke]:
        items = self.sample(purpose, count)
        return list(keystrokes.titles(items, self.random(f"filters of {purpose}")))

    def short_queries(self, purpose: str, titles: int) -> list[Keystroke]:
        """Letter by letter, and about as many keystrokes as so many whole titles would be."""
        whole, random = self.titles(purpose, EXCERPTS_A_TITLE * titles), self.random("excerpts")
        return keystrokes.letter_by_letter(keystrokes.excerpt(each, random) for each in whole)

    def search(self, query: str, offset: int = 0) -> Results:
        return self.searcher.search(
            query, offset=offset, limit=PAGE, facets=FACETS, facet_size=FACET_SIZE
        )

    def tabulate(self, title: str, taken: Mapping[str, list[float]], note: str = "") -> None:
        """Report each list of times, in milliseconds."""
        spreads = {name: Spread.of(times) for name, times in taken.items()}
        self.figures.costs |= {name: each.median for name, each in spreads.items()}
        rows = [(name, len(taken[name]), *each) for name, each in spreads.items()]
        self.report.table(title, ("What", "Times", "Median, ms", "95th, ms"), rows, note)

    def require_index(self) -> None:
        """Flyswat's is the last run's snapshot, unless that is missing or outdated."""
        before, record = Status.of(item_index), self.folder / builds.RECORD
        outdated = before.signature != item_index.signature
        if outdated or "flyswat" in self.options.rebuild or not record.exists():
            progress("Building Flyswat")
            record.unlink(missing_ok=True)
            self.redis.flushall()
            upkeep.forget()
        built = Built.by(self._index)
        if Status.of(item_index).generation != before.generation:
            self.redis.save()
            built.write(self.folder)
        with model_running():
            progress("The model has read the items" if state.folder() else "The model is off")

    def peer_index(self, name: str) -> Path:
        if not (folder := self.folder / name).exists():
            fed = entries.Entries(self.folder.with_name("entries.pickle"), self.copies)
            progress(f"Building {PEERS[name]}")
            builds.make(folder, lambda unfinished: self.peers[name].build(unfinished, fed))
        return folder

    def _index(self) -> int:
        with progress_bar("Indexing") as bar:
            upkeep.bring_up_to_date(bar)
        return self.redis.info("memory")["used_memory"]

"""The imported corpus, a clock for questions about it, and the split into halves."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC
from typing import Any, TypeVar
from zlib import crc32

from django.test import override_settings

from benchmarks.speed.entries import read_items, words_in
from benchmarks.speed.timing import Spread
from search import QueryError
from search.matching.context import Viewer
from search.searcher import Searcher
from tracker.models import Item, Project
from tracker.search_index import item_index

T = TypeVar("T")
TOP = 10
HALVES = ("Tuned half", "Held-out half")


class Tracker:
    def __init__(self, redis: Any) -> None:
        self._redis = redis
        self.items = {item.key: item for item in Item.objects.select_related("project")}
        # Naming every project costs what a member's permissions do.
        projects = list(Project.objects.values_list("key", flat=True))
        self.searcher = Searcher(item_index, within=projects, patient=True)
        self.viewer = Viewer(
            item_index, projects, frozenset(), frozenset(), None, UTC, patient=True
        )
        self.searcher.count("")  # Builds the index.

    def rows(self, text: str, *, close: bool = True) -> list[int]:
        """The first of the search page, which has none for a query that it cannot read."""
        try:
            return self.searcher.search(text, limit=TOP + 1, close=close).pks
        except QueryError:
            return []

    def word_sizes(self) -> Counter[str]:
        """How many items have each word."""
        sizes: Counter[str] = Counter()
        for _, _, texts in read_items():
            sizes.update(words_in(" ".join(texts)))
        return sizes

    def timed(self, ask: Callable[[T], Any], inputs: Sequence[T]) -> tuple[list[Any], Spread]:
        """The answers, and the CPU time that each took here and in Redis together."""
        answers, times, before = [], [], self._redis_seconds()
        for each in inputs:
            started = time.process_time()
            answers.append(ask(each))
            own, after = time.process_time() - started, self._redis_seconds()
            times.append(1000 * (own + after - before))
            before = after
        return answers, Spread.of(times)

    def _redis_seconds(self) -> float:
        used = self._redis.info("cpu")
        return used["used_cpu_user"] + used["used_cpu_sys"]


def without_model(method: Callable[[T], list[int]]) -> Callable[[T], list[int]]:
    return override_settings(SEARCH_MODEL_DIR=None)(method)


def shares(answers: Sequence[str], hits: Sequence[bool]) -> list[str]:
    """The share of hits in each half, then in both. No right answer is in both halves."""
    halves: tuple[list[bool], ...] = ([], [])
    for answer, hit in zip(answers, hits, strict=True):
        halves[crc32(answer.encode()) % 2].append(hit)
    return [f"{sum(each) / len(each):.1%}" if each else "" for each in (*halves, hits)]

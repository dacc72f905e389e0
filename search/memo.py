"""A few recent results, kept by an object whose data never changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Unlike `lru_cache` on a method, it makes no cycle, so its owner's files close at once."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._results: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        if (found := self._results.get(key, ...)) is ...:
            if len(self._results) >= self._most:
                self._results.clear()
            found = self._results[key] = work()
        return found

"""Clocks, and what is made of their readings. Times are in milliseconds."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")


class Spread(NamedTuple):
    median: float
    p95: float

    @classmethod
    def of(cls, times: Iterable[float]) -> "Spread":
        return cls(*np.percentile(list(times), (50, 95)).tolist())


def timed(action: Callable[..., R], *arguments: object) -> tuple[float, R]:
    started = time.perf_counter()
    result = action(*arguments)
    return (time.perf_counter() - started) * 1000, result


def spread(action: Callable[[T], object], inputs: Iterable[T]) -> Spread:
    """Each input is timed once, so that no cache is measured by accident."""
    return Spread.of(timed(action, each)[0] for each in inputs)

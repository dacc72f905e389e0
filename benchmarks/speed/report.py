"""Markdown on standard output and in a file, and progress on standard error."""

import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.timing import Spread

Cell = str | int | float


class Target(NamedTuple):
    what: str
    measured: float
    limit: float


@dataclass
class Figures:
    """What one size leaves for its later parts, the chart and the closing tables."""

    items: int
    engines: dict[str, Spread] = field(default_factory=dict)
    costs: dict[str, float] = field(default_factory=dict)
    """Whatever should grow no faster than the data."""
    targets: list[Target] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def aim(self, what: str, measured: float, limit: float) -> None:
        self.targets.append(Target(what, measured, limit))


@dataclass(frozen=True)
class Report:
    """Each paragraph is written at once, so a run that stops keeps what it has measured."""

    file: Path

    def say(self, paragraph: str) -> None:
        print(paragraph, end="\n\n", flush=True)
        with self.file.open("a", encoding="utf-8") as kept:
            print(paragraph, end="\n\n", file=kept)

    def table(
        self, title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], note: str = ""
    ) -> None:
        lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
        text = "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)
        self.say(f"### {title}\n\n{text}\n\n{note}".strip())


def progress(message: str) -> None:
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)


def ratio(value: float, base: float | None) -> str:
    return f"{_cell(value / base)}×" if base else ""


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"

"""What takes long to make is made once, and kept in the work folder with what it cost."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.speed.timing import timed

RECORD = "built.json"


class Built(NamedTuple):
    seconds: float
    cpu_seconds: float
    size: int
    when: str

    @classmethod
    def by(cls, build: Callable[[], int]) -> "Built":
        """`build` returns the size in bytes of what it made."""
        before = _cpu_seconds()
        took, size = timed(build)
        return cls(took / 1000, _cpu_seconds() - before, size, time.strftime("%F %R"))

    @classmethod
    def read(cls, folder: Path) -> "Built":
        return cls(**json.loads((folder / RECORD).read_text()))

    def write(self, folder: Path) -> None:
        (folder / RECORD).write_text(json.dumps(self._asdict()))


@contextmanager
def making(folder: Path) -> Iterator[Path]:
    """The folder gets its name only when whole, so a later run never takes up half of one."""
    unfinished = folder.with_suffix(".unfinished")
    for each in (folder, unfinished):
        shutil.rmtree(each, ignore_errors=True)
    unfinished.mkdir(parents=True)
    yield unfinished
    unfinished.rename(folder)


def make(folder: Path, build: Callable[[Path], int]) -> None:
    with making(folder) as unfinished:
        Built.by(lambda: build(unfinished)).write(unfinished)


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def _cpu_seconds() -> float:
    """Of this process and all that it started, servers included, running or ended."""
    this, total = psutil.Process(), 0.0
    for process in (this, *this.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total

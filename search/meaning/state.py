"""Whether the model is at work, and how far it has come."""

from contextlib import suppress
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from search.errors import Unavailable
from search.indexing.status import Status
from search.schema import Index, indexes
from search.store.redis import questions
from search.store.redis.keys import Keys

SECONDS_TO_LAST = 5
SECONDS_TO_START = 60


class State(StrEnum):
    OFF = auto()
    LOADING = auto()
    READY = auto()
    UNAVAILABLE = auto()


class Report(NamedTuple):
    state: str
    problem: str = ""
    done: int = 0
    total: int = 0
    revision: str = ""
    """One of the index's, at which every row had its vector."""

    def publish(self, keys: Keys, seconds: int = SECONDS_TO_LAST) -> None:
        questions.report(keys, tuple(self), seconds, ready=self.state == State.READY)


def folder() -> Path | None:
    """The model's, unless it is off."""
    given = getattr(settings, "SEARCH_MODEL_DIR", None)
    return Path(given) if given else None


def report(keys: Keys) -> Report:
    if not folder():
        return Report(State.OFF)
    try:
        found = questions.last_report(keys)
    except Unavailable as error:
        return Report(State.UNAVAILABLE, str(error))
    return Report(*found) if found else Report(State.UNAVAILABLE, "No process is running it.")


def of(index: Index) -> tuple[Report, bool]:
    """With whether the model is loading, or has rows still to read."""
    status = Status.of(index)
    found = report(status.keys)
    is_behind = bool(status.first_pending or status.task) or found.revision != status.revision
    return found, found.state == State.LOADING or (found.state == State.READY and is_behind)


def announce_start() -> None:
    """So that the model counts as loading until the process that will load it has started."""
    for index in indexes.values() if folder() else ():
        with suppress(Unavailable):
            Report(State.LOADING).publish(Status.of(index).keys, SECONDS_TO_START)

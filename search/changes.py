"""Write down which rows changed, in the transaction that changes them."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from search import sync
from search.errors import CatchingUp, Unavailable
from search.jobs import Job
from search.models import Status
from search.schema import Index
from search.store import channels

SECONDS_TO_SYNC = 10
SECONDS_TO_REST = 5

logger = logging.getLogger(__name__)
_holding: ContextVar[tuple[Job, ...]] = ContextVar("holding", default=())
# A cascade records its rows one at a time, and the ORM would take most of that time.
_INSERT = "INSERT INTO search_pendingchange (name, key, held, covered_by) VALUES (%s, %s, %s, '')"


def record(index: Index, pks: Iterable[Any]) -> None:
    canonical = index.model._meta.pk.to_python  # A UUID has several spellings.
    if keys := [str(canonical(pk)) for pk in dict.fromkeys(pks) if pk is not None]:
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            held = _is_held(index)
            cursor.executemany(_INSERT, [(index.name, key, held) for key in keys])
            if not is_uncommitted(index):
                transaction.on_commit(_AfterCommit(index))


@contextmanager
def holding(job: Job) -> Iterator[None]:
    """What this thread changes meanwhile is left for its job to index."""
    token = _holding.set((*_holding.get(), job))
    try:
        yield
    finally:
        _holding.reset(token)


def is_uncommitted(index: Index) -> bool:
    """Whether the open transaction, if there is one, has changed any of the index's rows."""
    return any(callback == _AfterCommit(index) for _, callback, _ in connection.run_on_commit)


def _is_held(index: Index) -> bool:
    """Nobody would release what a job held once it was taken for dead, so lock it until commit."""
    return any(job.index is index and job.state.select_for_update() for job in _holding.get())


@dataclass(frozen=True)
class _AfterCommit:
    """The changes are safe in SQL by now, so nothing that goes wrong here may fail the save."""

    index: Index
    resting_until = 0.0

    def __call__(self) -> None:
        if time.monotonic() < _AfterCommit.resting_until:
            return
        try:
            if not channels.wake(Status.of(self.index).keys):
                sync.catch_up(self.index, SECONDS_TO_SYNC, wait=False)
        except CatchingUp:
            pass
        except Unavailable:
            # Otherwise each save would wait for a frozen Redis.
            _AfterCommit.resting_until = time.monotonic() + SECONDS_TO_REST
        except Exception:
            logger.exception("Changes to %s are left waiting.", self.index.name)

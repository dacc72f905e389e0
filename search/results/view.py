"""An index as one viewer sees it, once it has caught up with the database."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, TypeVar

from search import changes, jobs, sync, upkeep
from search.errors import CatchingUp, IndexLost
from search.models import Status, Task
from search.results.mirror import Mirror
from search.schema import Index
from search.store.reader import Reply
from search.store.sets import Request

T = TypeVar("T")
SECONDS_TO_CATCH_UP = 3


@dataclass(frozen=True)
class Viewer:
    index: Index
    within: Collection[str] | None
    """The values of the index's guard whose rows may be seen, or None for all."""
    cleared: frozenset[str]
    """Those of them whose secret rows may be seen too."""
    user: Any
    timezone: tzinfo
    patient: bool
    """Whether to wait for a rebuild, however long it takes, and not raise CatchingUp."""


class View:
    def __init__(self, viewer: Viewer) -> None:
        self.viewer, self.index = viewer, viewer.index
        self.now = datetime.now(viewer.timezone)
        self.status = Status.of(self.index).require_built(self.index)
        # What an open transaction has changed must not reach Redis: it may be rolled back.
        self._may_sync = not changes.is_uncommitted(self.index)
        if self.status.first_pending and self._may_sync:
            self.status = sync.catch_up(self.index, SECONDS_TO_CATCH_UP)
        self.importing = self.status.task == Task.IMPORT
        if self.importing and not jobs.is_running(self.status):
            raise IndexLost
        self.mirror = Mirror.of(self.index, self.status.keys)

    def read(self, request: Request) -> Reply | None:
        """None means: ask again."""
        reply = self.mirror.read(self.status.stamp, request)
        if reply.changes.stamp == self.status.stamp or not self._may_sync:
            return reply
        # Usually a sync is just finishing. But the database may have been restored under Redis.
        self._may_sync = False
        sync.catch_up(self.index, SECONDS_TO_CATCH_UP, beyond=reply.changes.stamp)
        return None


def answer(viewer: Viewer, question: Callable[[View], T]) -> T:
    """Ask a question of the index, and mend the index if it cannot answer."""
    index = viewer.index
    with suppress(CatchingUp if viewer.patient else IndexLost):
        return question(View(viewer))
    # A rebuild may have just finished, or this worker has been idle for longer than the feed lasts.
    Mirror.forget(index)
    with suppress(CatchingUp if viewer.patient else IndexLost):
        return question(View(viewer))
    if changes.is_uncommitted(index):
        raise CatchingUp
    if viewer.patient:
        upkeep.bring_up_to_date()
    else:
        upkeep.mend(index)
    return question(View(viewer))

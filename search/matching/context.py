"""An index as one viewer sees it. A search only reads, and waits briefly for any repair."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from more_itertools import partition

from search import changes, upkeep
from search.arrays import Floats
from search.errors import CatchingUp
from search.indexing import jobs, sync
from search.indexing.status import Status
from search.memo import Memo
from search.query.grammar import Grammar
from search.schema import Index
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import feed
from search.store.redis.connection import has_listener
from search.store.redis.evaluation import Reply
from search.store.redis.sets import Request

T = TypeVar("T")


@dataclass(frozen=True)
class Viewer:
    index: Index
    within: Collection[str] | None
    """The values of the index's guard whose rows may be seen, or None for all."""
    cleared: frozenset[str]
    """Those of them whose secret rows may be seen too."""
    also: frozenset[Any]
    """The primary keys of more rows that may be seen, whatever their guard and secret."""
    user: Any
    timezone: tzinfo
    patient: bool
    """Whether to wait for a rebuild or for large texts, however long they take."""
    corrects: bool = True
    """Whether a rare word also finds the words that it may be a misspelling of."""

    @cached_property
    def guards(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """`within`, divided into those whose secret rows are hidden, and the others."""
        hides = self.index.secret is not None
        some, others = partition(lambda v: not hides or v in self.cleared, self.within or ())
        return tuple(some), tuple(others)

    @property
    def grammar(self) -> Grammar:
        return self.index.grammar_for(self.within)


class Context:
    """Raises CatchingUp if the index lacks a write that is large, answered or abandoned."""

    def __init__(self, viewer: Viewer, status: Status) -> None:
        self.viewer, self.index, self.grammar = viewer, viewer.index, viewer.grammar
        self.now = datetime.now(viewer.timezone)
        self.status = status.require_built(self.index)
        # Redis is asked first, so that an outage is reported as one and not as catching up.
        if status.first_pending and (self._is_abandoned() or status.is_awaited):
            raise CatchingUp
        self.importing = jobs.is_importing(status)
        self.reader = Reader.of(self.index, status.keys)
        if feed.place(self.reader.revision) < feed.place(status.revision):
            self.read(Request())  # Plans go by its fields and segments.
        is_backlogged = self.reader.columns.waiting and not (self.importing or viewer.patient)
        if is_backlogged and not has_listener(status.keys.upkeep):
            upkeep.Repair.of(self.index)
        self.remember = Memo(most=16)
        """What has been worked out for the questions so far."""

    def read(self, request: Request) -> Reply:
        reply = self.reader.read(self.status.revision, request)
        if self._is_behind(reply):  # Usually a write has been confirmed since.
            self.status = Status.of(self.index)
            if self.status.keys != self.reader.keys or self._is_behind(reply):
                raise CatchingUp
        return reply

    def measure(self, field: str) -> Floats:
        """Every row's number or date, where NaN stands for none. Hold the reader's lock."""
        columns = self.reader.columns
        if not self.grammar.is_derived(field):
            return columns.measure(field)
        counted = self.index.derivations[field].counts
        counts = self.remember(field, lambda: dict(counted(self.viewer.user) if counted else ()))
        rows, column = columns.numbers([*counts]), np.zeros(len(columns))
        column[[*rows.values()]] = [counts[key] for key in rows]
        return column

    def _is_abandoned(self) -> bool:
        """Whether the pending changes have no writer to see to them, as when it was killed."""
        return not (changes.is_uncommitted(self.index) or has_listener(self.status.keys.writers))

    def _is_behind(self, reply: Reply) -> bool:
        """Whether SQL once had a later revision than this one, as before it was restored."""
        return feed.place(self.status.revision) < feed.place(reply.confirmed)


class Session:
    """A viewer's questions. Each has a context of its own, unless the session is pinned."""

    def __init__(self, viewer: Viewer, *, pinned: bool) -> None:
        self._viewer, self._index, self._is_pinned = viewer, viewer.index, pinned
        self._context: Context | None = None
        # Asking also gives the index its run-time fields, which a query may name.
        status = Status.of(self._index) if pinned or self._index.runtime_fields else None
        self._status = status if pinned else None

    def answer(self, question: Callable[[Context], T]) -> T:
        """A patient viewer, such as a command, does whatever upkeep is needed first."""
        if not self._viewer.patient or changes.is_uncommitted(self._index):
            return upkeep.when_ready(self._index, lambda: self._ask(question))
        with suppress(CatchingUp):
            status, reader = sync.catch_up(self._index)
            if not reader.columns.waiting or jobs.is_importing(status):
                return self._ask(question)
        upkeep.bring_up_to_date()
        return self._ask(question)

    @files.damage_as_loss()
    def _ask(self, question: Callable[[Context], T]) -> T:
        status, context = self._status, self._context
        self._status = self._context = None  # A second try starts afresh.
        context = context or Context(self._viewer, status or Status.of(self._index))
        found = question(context)
        self._context = context if self._is_pinned else None
        return found

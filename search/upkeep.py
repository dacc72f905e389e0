"""Keep every index whole: what a server, a command and an import call."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.db import close_old_connections, connection

from search import changes, jobs, rebuild, sync
from search.errors import CatchingUp, IndexLost, Misconfigured, Unavailable
from search.jobs import Progress
from search.models import IndexState, PendingChange, Status, Task
from search.schema import Index, indexes
from search.store import channels, feed
from search.store.connection import check_server
from search.store.reader import read_layout

SECONDS_BETWEEN_CHECKS = 1
SMALL_INDEX = 500
SMALL_IMPORT = 200

logger = logging.getLogger(__name__)


def bring_up_to_date(progress: Progress | None = None) -> None:
    """Return when every index is right, however long that takes."""
    _check_server()
    for index in indexes.values():
        while not tend(index, progress):
            jobs.wait(index, progress)


def reindex(index: Index, progress: Progress | None = None) -> None:
    """Rebuild, or let a rebuild that starts after this call do."""
    _check_server()
    want_rebuild(index)
    while not tend(index, progress) or _is_wanted(index):
        jobs.wait(index, progress)


def want_rebuild(index: Index) -> None:
    IndexState.objects.update_or_create(name=index.name, defaults={"rebuild_wanted": True})


def tend(index: Index, progress: Progress | None = None) -> bool:
    """Do whatever the index needs. False if it is not right yet, and another job has it."""
    status = Status.of(index)
    if (status.job and not jobs.is_running(status)) or _is_due(index):
        with jobs.claim(index, Task.REBUILD, progress) as job, suppress(CatchingUp):
            if job and _is_due(index):
                rebuild.rebuild(job)
            elif job:
                rebuild.sweep(job)
    try:
        _settle(index)
    except IndexLost:
        return False
    return True


def mend(index: Index) -> None:
    """Have `tend` run: now if that is quick, and otherwise in the background."""
    if not index.model._base_manager.all()[SMALL_INDEX:].exists():
        if not tend(index):
            time.sleep(0.01)
    else:
        tend_soon(index)
        raise CatchingUp


def tend_soon(index: Index) -> None:
    def tend_and_close() -> None:
        with suppress(Unavailable):
            tend(index)
        connection.close()

    _check_server()
    status = Status.of(index)
    if not jobs.is_running(status) and not channels.wake(status.keys):
        threading.Thread(target=tend_and_close, daemon=True).start()


def run(stop: threading.Event) -> None:
    """Index each change as it is committed, and repair whatever goes wrong, until told to stop."""
    trouble = None
    while not stop.is_set():
        try:
            close_old_connections()
            _check_server()
            for index in indexes.values():
                tend(index)
            _sync_when_woken()
            trouble = None
        except Exception as error:
            if str(error) != trouble:
                logger.warning("%s", error, exc_info=not isinstance(error, Unavailable))
            trouble = str(error)
            stop.wait(SECONDS_BETWEEN_CHECKS)


def check_health() -> None:
    """Raises Unavailable unless searches work."""
    from search.searcher import Searcher  # Which calls this module when they do not.

    _check_server()
    for index in indexes.values():
        Searcher(index).count("")


def forget() -> None:
    """Disown the indexes, as when all the data is replaced. They are rebuilt from scratch."""
    IndexState.objects.update(signature="", job="", task="")
    PendingChange.objects.all().delete()


@contextmanager
def bulk(index: Index, *, expected: int, progress: Progress | None = None) -> Iterator[None]:
    """Index what is written within at the end, all at once. Searches do not wait for it."""
    with ExitStack() as stack:
        job = None
        with suppress(Unavailable):
            if expected > SMALL_IMPORT:
                job = stack.enter_context(jobs.claim(index, Task.IMPORT, progress))
        with changes.holding(job) if job else ExitStack():
            yield
        with suppress(Unavailable):
            if job and _is_due(index, held=True):
                rebuild.rebuild(job)
    with suppress(Unavailable):
        bring_up_to_date(progress)


def _settle(index: Index, *, held: bool = False) -> tuple[Status, feed.Head]:
    status = sync.catch_up(index, math.inf, held=held)
    head = feed.since(status.keys, status.stamp)
    return sync.catch_up(index, math.inf, beyond=head.stamp), head


def _is_due(index: Index, *, held: bool = False) -> bool:
    """Whether it needs a rebuild, after catching up where that can be done."""
    try:
        status, head = _settle(index, held=held)
        return _is_wanted(index) or read_layout(status.keys).is_outgrown(head.next_number)
    except IndexLost:
        return True


def _is_wanted(index: Index) -> bool:
    return IndexState.objects.filter(name=index.name, rebuild_wanted=True).exists()


def _sync_when_woken() -> None:
    until = time.monotonic() + SECONDS_BETWEEN_CHECKS
    with channels.listen(Status.of(index).keys.wake for index in indexes.values()) as wait:
        while time.monotonic() < until and wait(until - time.monotonic()):
            for index in indexes.values():
                with suppress(CatchingUp):
                    sync.catch_up(index, math.inf)


def _check_server() -> None:
    try:
        check_server()
    except Misconfigured:
        IndexState.objects.exclude(signature="").update(signature="")  # Keys may be gone.
        raise

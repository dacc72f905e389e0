"""Keep every index whole: what a server, a command and an import call."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.db import close_old_connections, connection, transaction
from django.utils.crypto import get_random_string

from search.errors import CatchingUp, IndexLost, Misconfigured, Unavailable
from search.indexing import deferred, folding, jobs, rebuild, sync
from search.indexing.jobs import Progress
from search.indexing.status import Status, current
from search.models import IndexState, PendingChange, Task
from search.schema import Index, indexes
from search.store import channels
from search.store.connection import check_server

SECONDS_BETWEEN_CHECKS = 1
SECONDS_TO_CATCH_UP = 3
SECONDS_TO_SYNC = 10
SMALL_INDEX = 500
SMALL_WRITE = 200

logger = logging.getLogger(__name__)


def bring_up_to_date(progress: Progress | None = None) -> None:
    """Return when every index is right, however long that takes."""
    _check_server()
    for index in indexes.values():
        while not maintain(index, progress):
            jobs.wait(index, progress)


def reindex(index: Index, progress: Progress | None = None) -> None:
    """Rebuild, or let a rebuild that starts after this call do."""
    _check_server()
    want_rebuild(index)
    while not maintain(index, progress) or _is_wanted(index):
        jobs.wait(index, progress)


def want_rebuild(index: Index) -> None:
    IndexState.objects.update_or_create(name=index.name, defaults={"rebuild_wanted": True})


def fields_changed(index: Index) -> None:
    """Call it in the transaction that changes what the index's `runtime_fields` gives."""
    version = {"fields_version": get_random_string(10)}
    IndexState.objects.update_or_create(name=index.name, defaults=version)
    transaction.on_commit(lambda: Status.of(index))


def maintain(index: Index, progress: Progress | None = None, *, may_rebuild: bool = True) -> bool:
    """Do whatever the index needs. False if it is not right yet, as when another job has it."""
    status = Status.of(index)
    was_left = bool(status.job) and not jobs.is_running(status)
    if was_left or (may_rebuild and _is_due(index)) or _has_waiting(index):
        with jobs.claim(index, progress=progress) as job, suppress(CatchingUp):
            if job:
                _finish(job, may_rebuild=may_rebuild, sweep=was_left)
    try:
        sync.fill_fields(index, math.inf)
        status, reader = sync.settle(index)
        folding.merge_edits(index, reader)
        folding.shorten_feed(index, status, reader)
        folding.mirror_files(index, reader.texts)
    except CatchingUp:
        return False
    return not reader.columns.waiting


def after_commit(index: Index, changes: int) -> None:
    """A large write is indexed by its writer, which cannot then get ahead of the index."""
    is_large, is_served = changes > SMALL_WRITE, channels.wake(Status.of(index).keys)
    if is_large or not is_served:
        status = sync.catch_up(index, SECONDS_TO_SYNC, wait=is_large)
        if not (is_served or jobs.is_running(status)):
            maintain(index, may_rebuild=status.size <= SMALL_INDEX and not is_large)


def repair(index: Index) -> None:
    """Have `maintain` run: now if that is quick, and otherwise in the background."""
    if not index.model._base_manager.all()[SMALL_INDEX:].exists():
        if not maintain(index):
            time.sleep(0.01)
    else:
        maintain_soon(index)
        raise CatchingUp


def maintain_soon(index: Index) -> None:
    def maintain_and_close() -> None:
        with suppress(Unavailable):
            maintain(index)
        connection.close()

    _check_server()
    status = Status.of(index)
    if not jobs.is_running(status) and not channels.wake(status.keys):
        threading.Thread(target=maintain_and_close, daemon=True).start()


def run(stop: threading.Event) -> None:
    """Index each change as it is committed, and repair whatever goes wrong, until told to stop."""
    trouble = None
    while not stop.is_set():
        try:
            close_old_connections()
            for _ in _checks():
                trouble = None
                if stop.is_set():
                    break
        except Exception as error:
            if str(error) != trouble:
                logger.warning("%s", error, exc_info=not isinstance(error, Unavailable))
            trouble = str(error)
            stop.wait(SECONDS_BETWEEN_CHECKS)


def check_health() -> None:
    """Raises Unavailable unless searches work."""
    _check_server()
    for index in indexes.values():
        try:
            sync.catch_up(index, SECONDS_TO_CATCH_UP, beyond=current(index)[1].revision)
        except IndexLost:
            repair(index)
            current(index)


def forget() -> None:
    """Disown the indexes, as when all the data is replaced. They are rebuilt from scratch."""
    IndexState.objects.update(signature="", job="", task="", fields_version=get_random_string(10))
    PendingChange.objects.all().delete()


@contextmanager
def bulk(index: Index, *, expected: int, progress: Progress | None = None) -> Iterator[None]:
    """Index the texts of large writes within at the end. Filters follow each commit."""
    with ExitStack() as stack:
        job = None
        with suppress(Unavailable):
            if expected > SMALL_WRITE:
                job = stack.enter_context(jobs.claim(index, Task.IMPORT, progress))
        yield
        with suppress(Unavailable):
            if job:
                _finish(job)
    with suppress(Unavailable):
        bring_up_to_date(progress)


def _finish(job: jobs.Job, *, may_rebuild: bool = True, sweep: bool = False) -> None:
    if _is_due(job.index) or not deferred.index_waiting(job):
        if may_rebuild:
            rebuild.rebuild(job)
    elif sweep:
        rebuild.sweep(job)


def _is_due(index: Index) -> bool:
    """Whether it needs a rebuild, after catching up where that can be done."""
    try:
        reader = sync.settle(index)[1]
    except IndexLost:
        return True
    return _is_wanted(index) or reader.unfinished or folding.is_overgrown(reader)


def _has_waiting(index: Index) -> bool:
    with suppress(IndexLost):
        return bool(current(index)[1].columns.waiting)
    return False


def _is_wanted(index: Index) -> bool:
    return IndexState.objects.filter(name=index.name, rebuild_wanted=True).exists()


def _checks() -> Iterator[None]:
    """Yields after each. It listens all the while, so that no writer takes on a long job."""

    def wake_channels() -> list[str]:
        return [Status.of(index).keys.wake for index in indexes.values()]

    with channels.listen(listened := wake_channels()) as wait:
        while wake_channels() == listened:
            _check_server()
            for index in indexes.values():
                maintain(index)
            yield
            until = time.monotonic() + SECONDS_BETWEEN_CHECKS
            while time.monotonic() < until and wait(until - time.monotonic()):
                for index in indexes.values():
                    with suppress(CatchingUp):
                        sync.catch_up(index, math.inf)
                    until = 0 if _has_waiting(index) else until


def _check_server() -> None:
    try:
        check_server()
    except Misconfigured:
        IndexState.objects.exclude(signature="").update(signature="")  # Keys may be gone.
        raise

"""Keep every index whole: what a writer, a server, a command and an import call."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from django.db import close_old_connections, connection, transaction
from django.utils.crypto import get_random_string

from search.errors import CatchingUp, IndexLost, Misconfigured, Unavailable
from search.indexing import backfill, compaction, jobs, rebuild, sync
from search.indexing.jobs import Progress
from search.indexing.status import Status, create_state, current
from search.models import IndexState, PendingChange, Task
from search.schema import Index, indexes
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis.connection import (
    check_server,
    failing_fast,
    has_listener,
    listen,
    require_no_timeout,
)

T = TypeVar("T")
SECONDS_BETWEEN_CHECKS = 1
SECONDS_TO_WAIT = 1.5
"""That a search waits for a repair."""
SECONDS_BETWEEN_TRIES = 0.02
MOST_REPAIRS = 2
SECONDS_TO_SYNC = 10
SECONDS_TO_REST = 5
"""That writers leave a frozen Redis alone."""
SMALL_INDEX = 500
SMALL_IMPORT = 200

logger = logging.getLogger(__name__)


def after_commit(index: Index) -> None:
    """Index a writer's changes. If that fails, searches wait for them."""
    try:
        require_no_timeout(since=time.monotonic() - SECONDS_TO_REST)
        status = Status.of(index)
        with listen([status.keys.writers]):
            is_served = has_listener(status.keys.upkeep)
            if not is_served and jobs.is_importing(status):  # That ends by indexing.
                raise CatchingUp
            reader = sync.catch_up(index, SECONDS_TO_SYNC)[1]
    except Exception:
        sync.await_pending(index)
        raise
    if not is_served and compaction.has_work(reader):
        maintain(index, may_rebuild=_is_small(index))


def maintain(index: Index, progress: Progress | None = None, *, may_rebuild: bool = True) -> bool:
    """Do whatever the index needs. False if it is not whole yet, as when another job has it."""
    is_whole = _tidy(index, is_busy=jobs.is_running(Status.of(index)))
    if not (may_rebuild and jobs.is_needed(Status.of(index))):
        return is_whole
    with jobs.claim(index, progress=progress) as job, suppress(CatchingUp):
        if job:
            (rebuild.rebuild if Status.of(index).rebuild_wanted else rebuild.sweep)(job)
    return _tidy(index, is_busy=not job)


def bring_up_to_date(progress: Progress | None = None) -> None:
    """Return when every index is whole, however long that takes."""
    _check_server()
    for index in indexes.values():
        while not maintain(index, progress):
            jobs.wait(index, progress)


def reindex(index: Index, progress: Progress | None = None) -> None:
    """Rebuild, or let a rebuild that starts after this call do."""
    _check_server()
    want_rebuild(index)
    while not maintain(index, progress) or _is_rebuild_ahead(Status.of(index)):
        jobs.wait(index, progress)


def want_rebuild(index: Index) -> None:
    IndexState.objects.update_or_create(name=index.name, defaults={"rebuild_wanted": True})


def fields_changed(index: Index) -> None:
    """Call it in the transaction that changes what the index's `runtime_fields` gives."""
    version = {"fields_version": get_random_string(10)}
    IndexState.objects.update_or_create(name=index.name, defaults=version)
    transaction.on_commit(lambda: Status.of(index))


def forget() -> None:
    """Disown the indexes, as when all the data is replaced. They are rebuilt from scratch."""
    IndexState.objects.update(signature="", job="", task="", fields_version=get_random_string(10))
    PendingChange.objects.all().delete()


@contextmanager
def bulk(index: Index, *, expected: int, progress: Progress | None = None) -> Iterator[None]:
    """Index large writes within at the end, all at once. Meanwhile searches wait for no text."""
    with ExitStack() as stack:
        stack.enter_context(Reader.privately(index))
        job = None
        with suppress(Unavailable):
            if expected > SMALL_IMPORT:
                if Status.of(index).task != Task.IMPORT:
                    jobs.wait(index, progress)  # A rebuild would have to read it all afterwards.
                job = stack.enter_context(jobs.claim(index, Task.IMPORT, progress))
        yield
        with suppress(Unavailable):
            if job:
                _tidy(index, is_busy=False)
                if Status.of(index).rebuild_wanted:
                    rebuild.rebuild(job)
    with suppress(Unavailable), Reader.privately(index):
        bring_up_to_date(progress)


def maintain_all() -> None:
    """Once, as in a process that `run` starts for a job."""
    try:
        for index in indexes.values():
            maintain(index)
    except Unavailable as error:
        logger.warning("%s", error)


def run(stop: threading.Event, job_command: Sequence[str] = ()) -> None:
    """Maintain every index once a second, until told to stop.

    A job leaves its process larger. So jobs may be left to a command that calls `maintain_all`,
    and whose standard input closes when this process ends.
    """
    trouble, child = None, None
    while not stop.is_set():
        try:
            close_old_connections()
            for index in _rounds(stop):
                maintain(index, may_rebuild=not job_command or _is_small(index))
                is_idle = job_command and (child is None or child.poll() is not None)
                if is_idle and jobs.is_needed(Status.of(index)):
                    child = subprocess.Popen(job_command, stdin=subprocess.PIPE)
                trouble = None
        except Exception as error:
            if str(error) != trouble:
                logger.warning("%s", error, exc_info=not isinstance(error, Unavailable))
            trouble = str(error)
            stop.wait(SECONDS_BETWEEN_CHECKS)


class Repair(threading.Thread):
    """Upkeep that a search asks for. It has a thread, so that the search can stop waiting."""

    latest: dict[Index, "Repair"] = {}
    _starting = threading.Lock()

    def __init__(self, index: Index) -> None:
        super().__init__(daemon=True)
        self.index = index
        self.failure: Exception | None = None

    @classmethod
    def of(cls, index: Index) -> "Repair":
        """The one that is running in this process, or else a new one."""
        with cls._starting:
            if not (index in cls.latest and cls.latest[index].is_alive()):
                cls.latest[index] = cls(index)
                cls.latest[index].start()
            return cls.latest[index]

    def run(self) -> None:
        try:
            _check_server()
            is_served = has_listener(Status.of(self.index).keys.upkeep)
            maintain(self.index, may_rebuild=not is_served or _is_small(self.index))
        except Exception as error:
            self.failure = error
        finally:
            connection.close()


def when_ready(index: Index, read: Callable[[], T]) -> T:
    """What `read` gives. While it raises CatchingUp, wait briefly for a repair."""
    started, repairs = time.monotonic(), 0
    while True:
        try:
            with files.read_only(), failing_fast():
                return read()
        except CatchingUp as error:
            waited = time.monotonic() - started
            needs_rebuild = isinstance(error, IndexLost) and repairs >= MOST_REPAIRS
            if needs_rebuild or waited > SECONDS_TO_WAIT:
                raise
        time.sleep(min(waited, SECONDS_BETWEEN_TRIES))
        if waited > SECONDS_BETWEEN_TRIES:  # Until then, it may just be a writer that is starting.
            (repair := Repair.of(index)).join(SECONDS_BETWEEN_TRIES)
            if repair.failure:
                raise repair.failure
            repairs += not repair.is_alive()


def wait_for_commits(index: Index) -> None:
    """Raises Unavailable unless all that is committed, replied to or not, is soon indexed."""
    last = Status.of(index).last_pending

    def check() -> None:
        if current(index)[0].is_pending(up_to=last):
            raise CatchingUp

    when_ready(index, check)


def check_health() -> None:
    """Raises Unavailable unless searches work."""
    _check_server()
    for index in indexes.values():
        wait_for_commits(index)


def _tidy(index: Index, *, is_busy: bool) -> bool:
    """All upkeep that takes no job, and a note if a rebuild is due. True if the index is whole."""
    create_state(index)
    status, is_due, is_whole = Status.of(index), True, False
    if not is_busy and compaction.is_too_many(sync.whole_rows_pending(index), status.size):
        sync.await_pending(index)
    else:
        try:
            reader = _index_and_compact(index, is_busy=is_busy)
            is_due, is_whole = compaction.is_rebuild_due(reader), not reader.columns.waiting
        except CatchingUp as error:  # Unless it is lost, it was rebuilt or redefined meanwhile.
            is_due = isinstance(error, IndexLost)
    if is_due and not (is_busy or status.rebuild_wanted):
        unchanged = IndexState.objects.filter(generation=status.generation, job=status.job)
        unchanged.filter(name=index.name).update(rebuild_wanted=True)
    return is_whole


@files.damage_as_loss()
def _index_and_compact(index: Index, *, is_busy: bool) -> Reader:
    """While a job has the index, `is_busy`, the texts that were put off are left to it."""
    reader = sync.catch_up(index)[1]
    backfill.fill_fields(index, reader)
    if not is_busy:
        backfill.index_texts(index, reader)
    reader = current(index)[1]
    compaction.merge_edits(index, reader)
    compaction.mirror_files(index, reader)
    return reader


def _is_rebuild_ahead(status: Status) -> bool:
    return status.rebuild_wanted or status.task == Task.REBUILD


def _is_small(index: Index) -> bool:
    return not index.model._base_manager.all()[SMALL_INDEX:].exists()


def _rounds(stop: threading.Event) -> Iterator[Index]:
    """Each index, once a second. It listens all the while, so that others leave jobs to it."""

    def channels() -> list[str]:
        return [Status.of(index).keys.upkeep for index in indexes.values()]

    with listen(listened := channels()) as wait:
        while channels() == listened and not stop.is_set():
            _check_server()
            yield from indexes.values()
            wait(SECONDS_BETWEEN_CHECKS)


def _check_server() -> None:
    try:
        check_server()
    except Misconfigured:
        IndexState.objects.exclude(signature="").update(signature="")  # Keys may be gone.
        raise

"""Long work on an index: a rebuild or an import. Each index has one job at a time.

SQL names the job, and its process listens on a Redis channel of that name. However the process
ends, the listener goes with it, so others can tell a dead job from a slow one at once.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import get_random_string

from search.errors import CatchingUp
from search.indexing.status import Status, create_state
from search.models import IndexState, PendingChange, Task
from search.schema import Index
from search.store.reader import Reader
from search.store.redis.connection import has_listener, listen
from search.store.redis.keys import Keys

Progress = Callable[[int, int], None]
"""Called with how much is done, and of what total."""


@dataclass(frozen=True)
class Job:
    index: Index
    keys: Keys
    """Those of the generation that it may build, which has the job's name."""
    progress: Progress | None

    @property
    def state(self) -> QuerySet[IndexState]:
        """Empty if the job was taken for dead."""
        return IndexState.objects.filter(name=self.index.name, job=self.keys.generation)

    def report(self, done: int, total: int) -> None:
        if not self.state.update(done=done, total=total):
            raise CatchingUp
        if self.progress:
            self.progress(done, total)


def is_running(status: Status) -> bool:
    return bool(status.job) and has_listener(Keys(status.namespace, status.job).job)


def is_importing(status: Status) -> bool:
    return status.task == Task.IMPORT and is_running(status)


def is_needed(status: Status) -> bool:
    """For a rebuild, or to sweep up after a job that died."""
    return bool(status.rebuild_wanted or status.job) and not is_running(status)


@contextmanager
def claim(index: Index, task: str = "", progress: Progress | None = None) -> Iterator[Job | None]:
    """Become the index's job, unless it has one."""
    create_state(index)
    status = Status.of(index)
    if is_running(status):
        yield None
        return
    job = Job(index, Keys(status.namespace, get_random_string(6)), progress)
    with listen([job.keys.job]), Reader.privately(index):
        free = IndexState.objects.filter(name=index.name, job=status.job)
        with transaction.atomic():
            if won := free.update(job=job.keys.generation, task=task, done=0, total=0):
                release_changes(index)
        try:
            yield job if won else None
        finally:
            with transaction.atomic():
                if job.state.update(job="", task=""):
                    release_changes(index)


def wait(index: Index, progress: Progress | None) -> None:
    time.sleep(0.005)  # Callers ask again and again.
    while is_running(Status.of(index)):
        if progress:
            progress(*IndexState.objects.values_list("done", "total").get(name=index.name))
        time.sleep(0.05)


def release_changes(index: Index) -> None:
    PendingChange.objects.filter(name=index.name, held=True).update(held=False)

"""Carry pending changes from SQL into Redis.

A sync notes the revision of Redis's last write, then reads the rows, then writes only if the
revision is still the same. So of two that race, the one with the older rows cannot come last. Only
then does it *confirm* the write: it deletes the changes that it read, and puts the new revision
into SQL. Writes that Redis has after SQL's revision are done over: their sync was killed, or the
database has been restored.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from django.db import transaction

from search.errors import CatchingUp
from search.indexing import documents
from search.indexing.status import Status, current
from search.indexing.updates import Update
from search.models import IndexState, PendingChange, Task
from search.schema import Index
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import feed, writer
from search.store.redis.feed import Key
from search.store.redis.writer import Write

BATCH = 1_000
MOST_AT_ONCE = 10_000
MOST_DONE_OVER = 5_000
SECONDS_BETWEEN_TRIES = 0.001


@files.damage_as_loss()
def catch_up(index: Index, seconds: float = math.inf) -> tuple[Status, Reader]:
    """Index and confirm every change that has been committed so far."""
    deadline = time.monotonic() + seconds
    first, reader = current(index)
    status, is_confirmed = first, reader.revision == first.revision
    while status.is_pending(up_to=first.last_pending) or not is_confirmed:
        if time.monotonic() > deadline:
            raise CatchingUp
        with writer.turn(status.keys) as is_mine:
            is_synced = is_mine and _sync(index)
        if not is_synced:
            time.sleep(SECONDS_BETWEEN_TRIES)
        status, reader = current(index)
        is_confirmed = is_confirmed or is_synced or reader.revision == status.revision
    return status, reader


def await_pending(index: Index) -> None:
    """Have searches wait for every change that is pending now."""
    state = IndexState.objects.filter(name=index.name)
    if last := Status.of(index).last_pending:
        state.filter(awaited__lt=last).update(awaited=last)


def whole_rows_pending(index: Index) -> int:
    whole = PendingChange.objects.filter(name=index.name, held__in=[False], paths="")
    return whole.values("key").distinct().count()


def append(index: Index, reader: Reader, make: Callable[[Reader], Iterable[Write]]) -> None:
    """Make writes that answer no pending change, in the reader's generation.

    `make` is called again if another write comes first.
    """
    while catch_up(index)[0].keys == reader.keys:
        with writer.turn(reader.keys) as is_mine:
            status, now = current(index)
            is_ready = is_mine and (status.keys, status.revision) == (reader.keys, now.revision)
            if is_ready and _write(index, status, now, status.revision, make(now), []):
                return
        time.sleep(SECONDS_BETWEEN_TRIES)
    raise CatchingUp


def _sync(index: Index) -> bool:
    """Apply one batch. False means that another sync came first."""
    # Django writes `held=False` as `NOT held`, for which SQLite does not use the index.
    pending = PendingChange.objects.filter(name=index.name, held__in=[False]).order_by("pk")
    changes = list(pending.values_list("pk", "key", "paths")[:BATCH])
    if len(changes) == BATCH:
        # A bulk edit records each row once for every field, and one reading serves them all.
        again = pending.filter(key__in={key for _, key, _ in changes})
        changes = list(again.values_list("pk", "key", "paths")[:MOST_AT_ONCE])
        if pending[len(changes) :].exists():  # No search should see half of a large write.
            await_pending(index)
    changed: defaultdict[Key, set[str]] = defaultdict(set)
    to_python = index.model._meta.pk.to_python
    for _, key, paths in changes:
        changed[documents.as_key(to_python(key))].update(paths.split(","))

    status, reader = current(index)
    if (head := reader.revision) != status.revision:
        if Status.of(index).revision != status.revision:
            return False
        changed |= {
            key: {""} for key in feed.keys_since(reader.keys, status.revision, MOST_DONE_OVER)
        }
    writes = Update(index, reader).writes(changed) if changed else ()
    return _write(index, status, reader, head, writes, [pk for pk, *_ in changes])


def _write(
    index: Index,
    status: Status,
    reader: Reader,
    revision: str,
    writes: Iterable[Write],
    answered: list[int],
) -> bool:
    """Apply writes after `revision`, and confirm them. False if another write came first."""
    for write in writes:
        if not (following := reader.is_intact() and write.apply(reader.keys, revision)):
            return False
        reader.refresh(revision := following)
        reader.texts.make_files()
    if not _confirm(index, status, revision, answered):
        return False
    writer.mark_confirmed(reader.keys, revision)
    return True


@transaction.atomic(savepoint=False)
def _confirm(index: Index, status: Status, revision: str, answered: list[int]) -> bool:
    state = IndexState.objects.filter(name=index.name)
    unchanged = state.filter(generation=status.generation, revision=status.revision)
    if not unchanged.update(revision=revision):
        return False
    done = PendingChange.objects.filter(pk__in=answered)
    # A rebuild may have read these rows before they changed, so it gets to see them again.
    if Status.of(index).task == Task.REBUILD:
        done.update(held=True)
    else:
        done.delete()
    return True

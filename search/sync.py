"""Carry pending changes from SQL into Redis.

A sync notes the stamp of Redis's last write, then reads the rows, then writes only if the stamp
is still the same. So of two that race, the one with the older rows cannot come last. Only then
does it delete the changes that it read and put the new stamp into SQL. Writes that Redis has
after SQL's stamp are done over: their sync was killed, or the database has been restored.
"""

import time
from collections.abc import Iterator

from django.db import transaction
from more_itertools import chunked

from search import documents
from search.documents import Document
from search.errors import CatchingUp, IndexLost
from search.indexing.layout import Layout
from search.indexing.terms import lookup_terms
from search.models import IndexState, PendingChange, Status, Task
from search.schema import Index
from search.store import feed, writer
from search.store.reader import read_layout, read_records
from search.store.records import Record

BATCH = 200
READ_AT_ONCE = 25
MOST_AT_ONCE = 5_000
MOST_MOVES = 10_000
"""Once a write adds to or removes from this many sets, it takes no more rows: searches wait."""
MOST_DONE_OVER = 5_000
SMALL_BACKLOG = 2_000


def catch_up(
    index: Index, seconds: float, *, wait: bool = True, held: bool = False, beyond: str = ""
) -> Status:
    """Return once every change so far is in Redis, and SQL has confirmed the stamp `beyond`."""
    deadline = time.monotonic() + seconds
    first = status = Status.of(index, held=held).require_built(index)
    if _is_quicker_to_rebuild(index, status, held):
        raise IndexLost
    while (status.first_pending and status.first_pending <= (first.last_pending or 0)) or (
        status.generation == first.generation and feed.is_later(beyond, status.stamp)
    ):
        if time.monotonic() > deadline:
            raise CatchingUp
        with writer.turn(status.keys) as mine:
            if mine:
                beyond = "" if _sync(index, held) else beyond
            elif wait:
                time.sleep(0.0005)
            else:
                raise CatchingUp
        status = Status.of(index, held=held).require_built(index)
    return status


def _is_quicker_to_rebuild(index: Index, status: Status, held: bool) -> bool:
    limit = max(SMALL_BACKLOG, status.size // 2)
    if (status.last_pending or 0) - (status.first_pending or 0) < limit:
        return False
    pending = PendingChange.objects.filter(name=index.name, held=held)
    return pending.values("key").distinct().count() > limit


def _sync(index: Index, held: bool) -> bool:
    """Apply one batch. False means that another sync came first."""
    status = Status.of(index).require_built(index)
    # Django writes `held=False` as `NOT held`, for which SQLite does not use the index.
    pending = PendingChange.objects.filter(name=index.name, held__in=[held]).order_by("pk")
    changes = dict(pending.values_list("pk", "key")[:BATCH])
    if len(changes) == BATCH:
        # A bulk edit records each row once for every field, and one reading serves them all.
        again = pending.filter(key__in=set(changes.values()))
        changes |= dict(again.values_list("pk", "key")[:MOST_AT_ONCE])
    try:
        head = feed.since(status.keys, status.stamp)
    except IndexLost:
        if Status.of(index).stamp != status.stamp:
            return False
        raise
    done_over = set(head.changed)
    keys = list(dict.fromkeys([*head.changed, *changes.values()]))
    if len(keys) > MOST_DONE_OVER:
        raise IndexLost
    if not keys:
        return True

    write = writer.Write(head.stamp, head.next_number)
    layout = read_layout(status.keys)
    done = set()
    for key, old, new in _versions(index, status, keys):
        if write.moves >= MOST_MOVES and key not in done_over:
            break
        _plan(write, index, layout, key, old, new)
        done.add(key)
    stamp = write.apply(status.keys)
    ids = [pk for pk, key in changes.items() if key in done]
    return stamp is not None and _confirm(index, status, stamp, ids, held)


def _versions(
    index: Index, status: Status, keys: list[str]
) -> Iterator[tuple[str, Record | None, Document | None]]:
    """Each row as Redis has it and as SQL has it. A write may fill up long before the last."""
    for some in chunked(keys, READ_AT_ONCE):
        old = {str(each.document.row.key): each for each in read_records(status.keys, some)}
        new = {str(each.row.key): each for each in documents.load(index, some)}
        yield from ((key, old.get(key), new.get(key)) for key in some)


def _plan(
    write: writer.Write,
    index: Index,
    layout: Layout,
    key: str,
    old: Record | None,
    new: Document | None,
) -> None:
    before = old.document if old else None
    if before == new:
        return
    left, joined = layout.moves(before.text if before else None, new.text if new else None)
    left.update(lookup_terms(index, before.row) if before else ())
    joined.update(lookup_terms(index, new.row) if new else ())
    write.replace(key, old.number if old else None, new, left, joined)


@transaction.atomic(savepoint=False)
def _confirm(index: Index, status: Status, stamp: str, ids: list[int], held: bool) -> bool:
    state = IndexState.objects.filter(name=index.name)
    unchanged = state.filter(generation=status.generation, stamp=status.stamp)
    if not unchanged.update(stamp=stamp):
        return False
    done = PendingChange.objects.filter(pk__in=ids)
    # A rebuild may have read these rows before they changed, so it gets to see them again.
    task = Status.of(index).task
    if task == Task.REBUILD or (task == Task.IMPORT and not held):
        done.update(held=True)
    else:
        done.delete()
    return True

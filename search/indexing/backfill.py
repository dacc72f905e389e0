"""Index what no writer waits for: fields that are new, and the texts of large writes."""

from collections.abc import Iterable
from functools import partial

from more_itertools import chunked

from search.errors import CatchingUp
from search.indexing import compaction, sync
from search.indexing.updates import Update
from search.schema import Index
from search.store.columns import EXISTS, WAITS, Wait
from search.store.reader import Reader
from search.store.redis.feed import Change, Key
from search.store.redis.writer import Write

TEXTS_AT_ONCE = 200
"""Rows. Other writers get their turns in between."""


def fill_fields(index: Index, reader: Reader) -> None:
    """Read the lookups, numbers and dates that are new to the index, for every row."""
    with reader.lock:
        columns = reader.columns
        new = {name: each for name, each in index.signatures.items() if not columns.is_filled(name)}
        keys = columns.keys(columns[EXISTS].nonzero()[0]) if new else []

    def fill(some: list[Key], now: Reader) -> Iterable[Write]:
        if not new.items() <= index.signatures.items():
            raise CatchingUp
        return Update(index, now).writes(dict.fromkeys(some, ()), filling=new)

    for some in chunked(keys, sync.BATCH):
        sync.append(index, reader, partial(fill, some))
    if new:
        sync.append(index, reader, lambda now: [Write(Change(fields=now.columns.fields | new))])


def index_texts(index: Index, reader: Reader) -> None:
    """Those that syncs have put off, until a rebuild is due, which would index them all."""
    with reader.lock:
        keys = reader.columns.keys((reader.columns[WAITS] == Wait.BACKFILL).nonzero()[0])

    def read(some: list[Key], now: Reader) -> Iterable[Write]:
        return Update(index, now, is_backfill=True).writes(dict.fromkeys(some, ("",)))

    for some in chunked(keys, TEXTS_AT_ONCE):
        if compaction.is_rebuild_due(sync.catch_up(index)[1]):
            return
        sync.append(index, reader, partial(read, some))

"""Ask a live index for sets, and for what a worker keeps a copy of."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
import zstandard
from more_itertools import chunked

from search.arrays import Floats, Integers, from_bitmap, from_text
from search.documents import Key
from search.errors import IndexLost
from search.indexing import terms
from search.indexing.layout import Layout
from search.store import feed, ranks, records
from search.store.connection import ask_script, connected
from search.store.keys import Keys
from search.store.sets import Request

RECORDS_AT_ONCE = 500

Members = bytes | list[bytes]
"""A bitmap, or a list whose one string has numbers with spaces between them."""


@dataclass(slots=True)
class Reply:
    changes: feed.Changes
    sets: list[Integers]
    counts: list[int]
    _ranks: ranks.Ranks

    def scores(self, weights: Sequence[float]) -> Floats | None:
        """For each member of the first set, the sum of the weights of the ranks that it is in."""
        return ranks.scores(self.sets[0], self._ranks, weights) if self._ranks else None


def read(keys: Keys, confirmed: str, seen: str, request: Request) -> Reply:
    """Raises IndexLost unless Redis has both the write that SQL `confirmed` and the one `seen`."""
    program = {
        "sets": request.sets,
        "ranks": request.ranks,
        "counts": request.counts,
        "shared": request.shared,
        "everything": terms.EVERYTHING,
    }
    arguments = [confirmed.encode(), seen.encode(), orjson.dumps(program), *request.bitmaps]
    stamp, entries, sets, counts, ranked = ask_script("read", _read_keys(keys), arguments)
    rows = [row for _, fields in entries for row in fields[3].splitlines()]
    words = [word for _, fields in entries for word in fields[5].split()]
    changes = feed.read_changes(stamp, rows, zip(words[::2], words[1::2], strict=True))
    return Reply(changes, [_numbers(members) for members in sets], counts, ranked)


def read_records(keys: Keys, pks: Sequence[Key]) -> Iterator[records.Record]:
    for some in chunked(pks, RECORDS_AT_ONCE):
        with connected() as client:
            packed = client.hmget(keys.records, some)
        yield from records.unpack(packed)


@lru_cache(maxsize=8)
def read_layout(keys: Keys) -> Layout:
    with connected() as client:
        if dumped := client.get(keys.layout):
            return Layout.load(dumped)
    raise IndexLost


def read_snapshot(keys: Keys) -> tuple[Any, feed.Changes]:
    """The arrays that the rebuild left, and all that has changed since."""
    with connected() as client:
        asked = client.pipeline().get(keys.snapshot).hget(keys.meta, "stamp")
        asked.hvals(keys.newer_rows).hgetall(keys.newer_words)
        snapshot, stamp, rows, words = asked.execute()
    if not (snapshot and stamp):
        raise IndexLost
    arrays = np.load(io.BytesIO(zstandard.decompress(snapshot)))
    return arrays, feed.read_changes(stamp, rows, words.items())


@lru_cache(maxsize=8)
def _read_keys(keys: Keys) -> list[bytes]:
    names = keys.sets, keys.meta, keys.feed, keys.vocabulary, keys.scratch
    return [name.encode() for name in names]


def _numbers(members: Members) -> Integers:
    return from_bitmap(members) if isinstance(members, bytes) else from_text(members[0])

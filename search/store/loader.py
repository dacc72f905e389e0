"""Fill a new generation, and clear old ones away."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any, Self

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

from search.arrays import Integers, to_bitmap
from search.errors import CatchingUp
from search.indexing import terms
from search.indexing.layout import Layout
from search.store import feed, records
from search.store.connection import connected, script
from search.store.keys import Keys

BATCH = 30_000
"""About how many members go to Redis at once. Searches get their turns in between."""
SETS_PER_REPORT = 50_000

Command = tuple[Any, ...]


class Loader:
    """Redis stores one batch while the next is being prepared."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._sender = ThreadPoolExecutor(1)
        self._sending: Future[None] | None = None
        self._batches = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sender.shutdown()

    def add_records(self, batch: list[records.Record]) -> None:
        if batch:
            self._send([("HSET", self._keys.records, *chain(*records.pack(batch).items()))])

    def add_sets(self, sets: Iterable[tuple[str, Integers]], layout: Layout) -> Iterator[int]:
        """Now and then, yields how many it has stored."""
        spelt = np.array(list(map(str, range(layout.capacity))), object)
        bitmaps: dict[str, bytes] = {}
        small: dict[str, Integers] = {}
        load = 0
        for done, (term, numbers) in enumerate(sets, 1):
            if layout.is_bitmap(term, len(numbers)):
                bitmaps[term] = to_bitmap(numbers, layout.capacity)
                load += layout.largest_set // 2
            else:
                small[term] = numbers
                load += len(numbers) + 12
            if load > BATCH:
                self._send(self._storing(bitmaps, small, spelt))
                bitmaps, small, load = {}, {}, 0
            if done % SETS_PER_REPORT == 0:
                yield done
        self._send(self._storing(bitmaps, small, spelt))

    def _storing(
        self, bitmaps: dict[str, bytes], small: dict[str, Integers], spelt: NDArray[np.object_]
    ) -> list[Command]:
        keys = self._keys
        members = spelt.take(np.concatenate(list(small.values()))).tolist() if small else []
        listed = list(filter(terms.is_listed, [*bitmaps, *small]))
        batch = orjson.dumps([list(small), list(map(len, small.values())), members, listed])
        return [
            ("EVAL", script("load").script, 2, keys.sets, keys.vocabulary, batch),
            *(("SET", keys.sets + term, bitmap) for term, bitmap in bitmaps.items()),
        ]

    def finish(self, size: int, layout: Layout, arrays: Mapping[str, Any]) -> str:
        """Make the generation readable, and return its first stamp."""
        keys, stamp, snapshot = self._keys, feed.next_stamp(), io.BytesIO()
        np.savez(snapshot, **arrays)
        meta = (
            *("next", size, "capacity", layout.capacity),
            *("largest_set", layout.largest_set, "largest_bucket", layout.largest_bucket),
        )
        self._send(
            [
                ("SET", keys.layout, layout.dump()),
                ("SET", keys.snapshot, zstandard.compress(snapshot.getvalue(), 1)),
                ("XADD", keys.feed, stamp, "keys", "[]", "rows", "", "words", ""),
                ("HSET", keys.meta, "stamp", stamp, *meta),
            ]
        )
        self._wait()
        with connected() as client:
            # Fewer would mean that Redis was flushed or restarted on the way.
            if int(client.hget(keys.meta, "batches") or 0) != self._batches:
                raise CatchingUp
        return stamp

    def _send(self, commands: list[Command]) -> None:
        commands.append(("HINCRBY", self._keys.meta, "batches", 1))
        self._batches += 1
        self._wait()
        self._sending = self._sender.submit(_execute, commands)

    def _wait(self) -> None:
        if self._sending:
            self._sending.result()


def _execute(commands: list[Command]) -> None:
    with connected() as client:
        pipeline = client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        pipeline.execute()


def sweep(keys: Keys, in_use: Callable[[], set[str]]) -> None:
    """Delete the installation's keys, but for those of the generations in use."""
    with connected() as client:
        cursor = None
        while cursor != 0:
            cursor, found = client.scan(cursor or 0, f"{keys.shared}*", count=2_000)
            kept = tuple(keys._replace(generation=name).sets.encode() for name in in_use())
            if stale := [key for key in found if not key.startswith(kept)]:
                # Its stamp goes first, so that nobody reads what is left of a generation.
                generations = {key.split(b":", 2)[1].decode() for key in stale}
                metas = [keys._replace(generation=name).meta for name in generations]
                client.unlink(*metas, *stale)

"""Fill a new generation's sets, and clear old generations away."""

from collections.abc import Callable
from typing import Any, Self

import orjson

from search.arrays import Integers, to_bitmap
from search.errors import CatchingUp
from search.store.redis import feed, terms
from search.store.redis.connection import connected, script
from search.store.redis.keys import Keys
from search.store.redis.layout import PACKED_BYTES, Layout

BATCH = 20_000
"""About how many members go to Redis at once. Searches get their turns in between."""
BUCKET_SIZE = 32
"""It leaves room for a bucket to grow fourfold before Redis's defaults stop packing it."""
FIRST_BUCKET = "!"
"""Before every term."""
SCANNED_AT_ONCE = 2_000

Command = tuple[Any, ...]


class Loader:
    """Redis stores one batch while the next is being prepared."""

    def __init__(self, keys: Keys, layout: Layout) -> None:
        self._keys, self._layout = keys, layout
        self._bucket_name, self._bucket = FIRST_BUCKET, list[str | bytes]()
        self._bitmaps: set[str] = set()
        self._small: dict[str, Integers] = {}
        self._commands: list[Command] = []
        self._load = self._batches = 0
        self._unanswered = 0
        with connected() as client:
            # A pipeline would wait for each batch, and be slow to go through its replies.
            self._pool = client.connection_pool
            self._connection = self._pool.get_connection()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.disconnect()
        self._pool.release(self._connection)

    def add(self, term: str, rows: Integers, *, dense: bool = False) -> None:
        """A set with a key of its own."""
        key, layout = self._keys.sets + term, self._layout
        if dense or len(rows) > layout.largest_set:
            self._bitmaps.add(term)
            self._queue(("SET", key, to_bitmap(rows, layout.capacity)), layout.largest_set)
        else:
            self._small[term] = rows
            self._weigh(len(rows))

    def file(self, term: str, rows: Integers) -> None:
        """A word or a stem. They must come in alphabetical order."""
        packed = _as_json(rows)[1:-1] if len(rows) <= PACKED_BYTES // 2 else None
        if packed is None or len(packed) > PACKED_BYTES:
            # A query unites a stem with its word, which is quickest if both are bitmaps.
            self.add(term, rows, dense=terms.as_word(term) in self._bitmaps)
            packed = b""
        if len(self._bucket) == 2 * BUCKET_SIZE:
            self._close_bucket()
            self._bucket_name = term
        self._bucket += term, packed

    def finish(self) -> str:
        """Make the generation readable, and return its first revision."""
        keys, layout, revision = self._keys, self._layout, feed.next_revision()
        self._close_bucket()
        sizes = "capacity", layout.capacity, "largest_set", layout.largest_set
        self._commands += [
            ("XADD", keys.feed, revision, "change", orjson.dumps(feed.Change()), "words", ""),
            ("HSET", keys.meta, "revision", revision, *sizes),
        ]
        self._send()
        self._wait()
        with connected() as client:
            # Fewer would mean that Redis was flushed or restarted on the way.
            if int(client.hget(keys.meta, "batches") or 0) != self._batches:
                raise CatchingUp
        return revision

    def _close_bucket(self) -> None:
        self._queue(("ZADD", self._keys.buckets, 0, self._bucket_name), 0)
        if self._bucket:
            key = self._keys.buckets + self._bucket_name
            self._queue(("HSET", key, *self._bucket), len(self._bucket))
            self._bucket = []

    def _queue(self, command: Command, load: int) -> None:
        self._commands.append(command)
        self._weigh(load)

    def _weigh(self, load: int) -> None:
        self._load += load + 10
        if self._load > BATCH:
            self._send()

    def _send(self) -> None:
        small, self._small = _as_json(self._small), {}
        self._commands.append(("EVAL", script("load").script, 1, self._keys.sets, small))
        self._commands.append(("HINCRBY", self._keys.meta, "batches", 1))
        self._batches += 1
        self._wait()
        with connected():
            self._connection.send_packed_command(self._connection.pack_commands(self._commands))
        self._unanswered, self._commands, self._load = len(self._commands), [], 0

    def _wait(self) -> None:
        with connected():
            for _ in range(self._unanswered):
                self._connection.read_response()
        self._unanswered = 0


def _as_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def stored_terms(keys: Keys) -> tuple[set[str], set[str]]:
    """Those that have keys of their own, and those that are in buckets."""
    with connected() as client:
        own = client.scan_iter(f"{keys.sets}[^!]*", count=SCANNED_AT_ONCE)
        buckets = [keys.buckets.encode() + name for name, _ in client.zscan_iter(keys.buckets)]
        filed = {term.decode() for bucket in buckets for term in client.hkeys(bucket)}
        return {key.decode().removeprefix(keys.sets) for key in own}, filed


def sweep(keys: Keys, in_use: Callable[[], set[str]]) -> None:
    """Delete the namespace's keys, but for those of the generations in use."""
    with connected() as client:
        cursor = None
        while cursor != 0:
            cursor, found = client.scan(cursor or 0, f"{keys.shared}*", count=SCANNED_AT_ONCE)
            live = (keys._replace(generation=name).sets for name in in_use())
            kept = tuple(map(str.encode, (keys.model, *live)))
            if stale := [key for key in found if not key.startswith(kept)]:
                # Its revision goes first, so that nobody reads what is left of a generation.
                generations = {key.split(b":", 2)[1].decode() for key in stale}
                metas = [keys._replace(generation=name).meta for name in generations]
                client.unlink(*metas, *stale)

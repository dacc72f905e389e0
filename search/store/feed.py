"""The record of recent writes. Each has a stamp: its place in line, and a random number.

The random number tells apart two histories that part ways, as after a failover.
"""

import secrets
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from search.documents import Row
from search.errors import IndexLost
from search.store.connection import connected
from search.store.keys import Keys

LENGTH = 2_000


class Head(NamedTuple):
    stamp: str
    next_number: int
    changed: list[str]
    """The primary keys written since the stamp that was asked about."""


class Changes(NamedTuple):
    """What a worker needs to bring its mirror up to `stamp`."""

    stamp: str
    rows: dict[int, Row]
    words: dict[str, int]


def next_stamp(stamp: str = "0-0") -> str:
    return f"{_place(stamp) + 1}-{secrets.randbits(48)}"


def is_later(stamp: str, other: str) -> bool:
    return bool(stamp) and _place(stamp) > _place(other)


def since(keys: Keys, stamp: str) -> Head:
    """Raises IndexLost unless Redis has the write with this stamp."""
    with connected() as client:
        asked = client.pipeline().hmget(keys.meta, "stamp", "next").xrange(keys.feed, stamp)
        (head, next_number), entries = asked.execute()
    if not head or not entries or entries[0][0].decode() != stamp:
        raise IndexLost
    changed = [key for _, fields in entries[1:] for key in orjson.loads(fields[b"keys"])]
    return Head(head.decode(), int(next_number), changed)


def read_changes(
    stamp: bytes, rows: Iterable[bytes], words: Iterable[tuple[bytes, Any]]
) -> Changes:
    """Where a row is given twice, the later one holds."""
    numbered = {number: Row(*row) for number, *row in map(orjson.loads, rows)}
    return Changes(stamp.decode(), numbered, {word.decode(): int(size) for word, size in words})


def _place(stamp: str) -> int:
    return int(stamp.partition("-")[0])

"""The record of writes since a rebuild. Each has a revision: its place, and a random number.

The random number tells apart two histories that part ways, as after a failover.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson

from search.errors import IndexLost
from search.store.redis.connection import connected
from search.store.redis.keys import Keys

AT_ONCE = 8

Key = int | str
"""A primary key, as JSON can hold it."""
Values = list[str] | None
"""A row's values of one lookup. None means that there is no such row."""


@dataclass(slots=True)
class Change:
    """What one write changed, apart from Redis's sets. Each list is in the order of `rows`."""

    rows: list[int] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    lookups: dict[str, list[Values]] = field(default_factory=dict)
    columns: dict[str, list[Any]] = field(default_factory=dict)
    fields: dict[str, str] | None = None
    """From now on, the lookups and numbers that are current for every row, with signatures."""
    segment: tuple[str, int, int, int] | None = None
    replaced: list[str] = field(default_factory=list)
    """The segments that were merged into that one."""
    words: dict[str, int] = field(default_factory=dict)
    """Those whose sets appeared or doubled, with their sizes. Redis fills this in."""


def next_revision(revision: str = "0-0") -> str:
    return f"{place(revision) + 1}-{secrets.randbits(48)}"


def place(revision: str) -> int:
    return int(revision.partition("-")[0] or 0)


def decode(entries: list[Any]) -> Iterator[tuple[str, Change]]:
    """From XRANGE's own reply."""
    for revision, (_, dumped, _, words) in entries:
        change, sized = Change(**orjson.loads(dumped)), words.decode().split()
        change.words = dict(zip(sized[::2], map(int, sized[1::2]), strict=True))
        yield revision.decode(), change


def has(keys: Keys, revision: str) -> bool:
    with connected() as client:
        return bool(revision and client.xrange(keys.feed, revision, revision))


def keys_since(keys: Keys, revision: str, most: int) -> set[Key]:
    """The primary keys written after a revision. Raises IndexLost if there are too many."""
    found: set[Key] = set()
    with connected() as client:
        while entries := client.xrange(keys.feed, f"({revision}", count=AT_ONCE):
            revision = entries[-1][0].decode()
            found.update(
                key for _, each in entries for key in orjson.loads(each[b"change"])["keys"]
            )
            if len(found) > most:
                raise IndexLost
    return found

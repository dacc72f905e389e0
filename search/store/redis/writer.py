"""Change some rows of a live index, all at once or not at all."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import orjson
from more_itertools import constrained_batches

from search.store.disk import packing
from search.store.disk.packing import Arrays
from search.store.redis import feed, terms
from search.store.redis.connection import connected, script
from search.store.redis.feed import Change
from search.store.redis.keys import Keys
from search.store.redis.layout import PACKED_BYTES

MILLISECONDS_TO_LAST = 2_000
SET_COST = 6
"""Finding a set takes Redis as long as moving this many rows."""
MOST_COST = 20_000
"""Of one write, which keeps Redis from everyone else: about a microsecond for each."""
MOST_IN_BUCKET = 8_000
"""Terms. A prefix reads whole buckets, and only a rebuild divides them."""
SECONDS_TO_LINGER = 60


@contextmanager
def turn(keys: Keys) -> Iterator[bool]:
    """Whether no other sync is at work. This saves effort; revisions keep the index right."""
    with connected() as client:
        mine = bool(client.set(keys.turn, "", nx=True, px=MILLISECONDS_TO_LAST))
    try:
        yield mine
    finally:
        if mine:
            with connected() as client:
                client.delete(keys.turn)


def mark_confirmed(keys: Keys, revision: str) -> None:
    """A database that has an earlier revision from now on has been restored."""
    with connected() as client:
        client.hset(keys.meta, "confirmed", revision)


def wear(keys: Keys) -> tuple[bool, float]:
    """Whether a bucket is crowded, and the seconds since the generation's first write, if any."""
    with connected() as client:
        crowded, since = client.hmget(keys.meta, "crowded", "first_write")
    return bool(crowded), time.time() - float(since) if since else 0


class Moves(defaultdict[tuple[str, bool], list[int]]):
    """For each term and True, the rows that join its set. For False, those that leave it."""

    def __init__(self) -> None:
        super().__init__(list)

    @property
    def cost(self) -> int:
        return SET_COST * len(self) + sum(map(len, self.values()))

    def steps(self) -> Iterator["Moves"]:
        """The same moves, as much as one write may take at a time."""
        for batch in constrained_batches(
            self.items(), MOST_COST, get_len=lambda move: SET_COST + len(move[1]), strict=False
        ):
            (step := Moves()).update(batch)
            yield step


@dataclass
class Write:
    change: Change = field(default_factory=Change)
    moves: Moves = field(default_factory=Moves)
    dense: set[str] = field(default_factory=set)
    """Terms whose sets are bitmaps however small, since most queries combine them."""
    segment: Arrays | None = None
    """The one that the change names."""

    def apply(self, keys: Keys, expected: str) -> str | None:
        """The new revision, or None if `expected` is no longer the last."""
        revision = feed.next_revision(expected)
        segment = self.change.segment and keys.segment(self.change.segment[0])
        write = {
            "expected": expected,
            "revision": revision,
            "moves": [
                (term, joins, terms.is_filed(term), term in self.dense, [*map(str, rows)])
                for (term, joins), rows in self.moves.items()
            ],
            "segment": segment or False,
            "replaced": list(map(keys.segment, self.change.replaced)),
            "time": int(time.time()),
            "most_in_bucket": MOST_IN_BUCKET,
            "packed_bytes": PACKED_BYTES,
            "seconds_to_linger": SECONDS_TO_LINGER,
        }
        with connected() as client:
            if self.segment:  # Not through the script: Lua hashes every byte that it touches.
                client.set(segment, packing.compress(self.segment), ex=SECONDS_TO_LINGER)
            names = keys.sets, keys.meta, keys.feed, keys.buckets
            done = script("write")(names, [orjson.dumps(write), orjson.dumps(self.change)])
        return revision if done else None

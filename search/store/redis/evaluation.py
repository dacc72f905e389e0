"""Have Redis work out the sets of a request."""

from dataclasses import dataclass

import orjson

from search.arrays import Integers, from_bitmap
from search.store.redis import feed, terms
from search.store.redis.connection import ask_script
from search.store.redis.keys import Keys
from search.store.redis.ranks import Ranks
from search.store.redis.sets import Request


@dataclass(slots=True)
class Reply:
    revision: str
    confirmed: str
    """The last revision that Redis knows SQL to have had."""
    changes: list[tuple[str, feed.Change]]
    """The writes after the one seen. If they stop short of `revision`, nothing was worked out."""
    sets: list[Integers]
    """The members of each, ascending."""
    counts: list[int]
    ranks: Ranks
    changed: bool = False
    """Whether the reader had to take in any writes to get this reply."""


def evaluate(keys: Keys, confirmed: str, seen: str, request: Request) -> Reply:
    """Raises IndexLost unless Redis has both the write that SQL `confirmed` and the one `seen`."""
    program = {
        "sets": request.sets,
        "ranks": request.ranks,
        "counts": request.counts,
        "shared": request.shared,
        "everything": terms.EVERYTHING,
        "most_changes": feed.AT_ONCE,
    }
    arguments = [confirmed.encode(), seen.encode(), orjson.dumps(program), *request.bitmaps]
    names = keys.sets, keys.meta, keys.feed, keys.buckets, keys.scratch
    last, mark, entries, sets, counts, ranked = ask_script("read", names, arguments)
    changes, members = list(feed.decode(entries)), list(map(from_bitmap, sets))
    return Reply(last.decode(), mark.decode(), changes, members, counts, ranked)

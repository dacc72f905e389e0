"""Change some rows of a live index, all at once or not at all."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import orjson

from search.documents import Document
from search.store import feed, records
from search.store.connection import connected, script
from search.store.keys import Keys
from search.store.records import Record

MILLISECONDS_PER_TURN = 2_000


@contextmanager
def turn(keys: Keys) -> Iterator[bool]:
    """Whether no other sync is at work. This saves effort; the stamp is what keeps them right."""
    with connected() as client:
        mine = bool(client.set(keys.turn, "", nx=True, px=MILLISECONDS_PER_TURN))
    try:
        yield mine
    finally:
        if mine:
            with connected() as client:
                client.delete(keys.turn)


class Write:
    def __init__(self, stamp: str, next_number: int) -> None:
        self._stamp = stamp
        self._next_number = next_number
        self._added: defaultdict[str, list[str]] = defaultdict(list)
        self._removed: defaultdict[str, list[str]] = defaultdict(list)
        self._records: list[Record] = []
        self._deleted: list[str] = []
        self.moves = 0

    def replace(
        self, key: str, number: int | None, new: Document | None, before: set[str], after: set[str]
    ) -> None:
        """Move a row from the sets `before` to the sets `after`. A new one has no number yet."""
        if number is None:
            number = self._next_number
            self._next_number += 1
        member = str(number)
        self.moves += len(before ^ after)
        for term in after - before:
            self._added[term].append(member)
        for term in before - after:
            self._removed[term].append(member)
        if new:
            self._records.append(Record(number, new))
        else:
            self._deleted.append(key)

    def apply(self, keys: Keys) -> str | None:
        """The new stamp, or None if another write came first."""
        packed = records.pack(self._records)
        stamp = feed.next_stamp(self._stamp)
        write = {
            "expected": self._stamp,
            "stamp": stamp,
            "next": self._next_number,
            "added": self._added,
            "removed": self._removed,
            "deleted": self._deleted,
            "rows": {
                str(number): orjson.dumps([number, *document.row]).decode()
                for number, document in self._records
            },
            "keys": orjson.dumps([*packed, *self._deleted]).decode(),
            "feed_length": feed.LENGTH,
        }
        names = (
            *(keys.sets, keys.meta, keys.feed, keys.vocabulary),
            *(keys.records, keys.newer_rows, keys.newer_words),
        )
        arguments: list[Any] = [orjson.dumps(write), *chain(*packed.items())]
        with connected():
            done = script("write")(names, arguments)
        return stamp if done else None

"""A worker's copy of an index's columns and lexicon. Each reply from Redis brings it up to date."""

from __future__ import annotations

import threading

from search.results.columns import Columns
from search.schema import Index
from search.store import reader
from search.store.feed import Changes
from search.store.keys import Keys
from search.store.sets import Request
from search.text.lexicon import Lexicon

_mirrors: dict[Index, Mirror] = {}
_loading = threading.Lock()


class Mirror:
    def __init__(self, index: Index, keys: Keys) -> None:
        self.keys = keys
        self.layout = reader.read_layout(keys)
        arrays, changes = reader.read_snapshot(keys)
        self.columns = Columns.load(index, arrays)
        self.lexicon = Lexicon.load(arrays)
        self.lock = threading.RLock()
        """Held from a read until its reply has been used, so that both show one moment."""
        self.version = 0
        self.changed_at: dict[int, int] = {}
        """The version at which each row last changed."""
        self._apply(changes)

    @classmethod
    def of(cls, index: Index, keys: Keys) -> Mirror:
        with _loading:
            if index not in _mirrors or _mirrors[index].keys != keys:
                _mirrors[index] = cls(index, keys)
            return _mirrors[index]

    @staticmethod
    def forget(index: Index) -> None:
        with _loading:
            _mirrors.pop(index, None)

    def read(self, confirmed: str, request: Request) -> reader.Reply:
        reply = reader.read(self.keys, confirmed, self.stamp, request)
        if reply.changes.stamp != self.stamp:
            self._apply(reply.changes)
        return reply

    def _apply(self, changes: Changes) -> None:
        self.columns.put(changes.rows)
        self.lexicon.add(changes.words)
        self.version += 1
        self.changed_at.update(dict.fromkeys(changes.rows, self.version))
        self.stamp = changes.stamp

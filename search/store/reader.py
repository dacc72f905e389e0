"""What a process knows of an index: its rebuild's snapshot, and the writes since."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from search.schema import Index
from search.store.columns import Columns
from search.store.disk import files, packing
from search.store.disk.mapped import MappedFile
from search.store.redis.evaluation import Reply, evaluate
from search.store.redis.feed import Change
from search.store.redis.keys import Keys
from search.store.redis.layout import Layout
from search.store.redis.sets import Request
from search.store.segments.segment import SegmentInfo
from search.store.segments.texts import Texts
from search.text.lexicon import Lexicon

ROWS_A_WRITE = 10
"""Taking in a write costs as much as so many of its rows."""

_readers: dict[Index, Reader] = {}
_loading = threading.Lock()


class Reader:
    def __init__(
        self,
        keys: Keys,
        revision: str,
        layout: Layout,
        columns: Columns,
        lexicon: Lexicon,
        texts: Texts,
    ) -> None:
        self.keys, self.revision, self.layout = keys, revision, layout
        self.columns, self.lexicon, self.texts = columns, lexicon, texts
        self.feed_length = 0
        """A measure of all that the feed has brought since the rebuild, in rows."""
        self.lock = threading.RLock()
        """Held from a read until its reply has been used, so that both show one moment."""
        self._file: MappedFile | None = None

    @classmethod
    def of(cls, index: Index, keys: Keys) -> Reader:
        """This process's reader of a generation. The snapshot is loaded only if it has none."""
        with _loading:
            reader = _readers.get(index)
            if not (reader and reader.keys == keys and reader.is_intact()):
                reader = _readers[index] = cls.load(index, keys)
            return reader

    @staticmethod
    def forget(index: Index) -> None:
        with _loading:
            _readers.pop(index, None)

    @classmethod
    @contextmanager
    def privately(cls, index: Index) -> Iterator[None]:
        """Read private copies of the files, as long work must.

        A mapped file that is cut short kills the process at its next read, with no exception.
        """
        token = files.are_private.set(True)
        cls.forget(index)
        try:
            yield
        finally:
            files.are_private.reset(token)
            cls.forget(index)

    @classmethod
    def load(cls, index: Index, keys: Keys) -> Reader:
        fetch = partial(files.fetch, keys.namespace, name := _snapshot_name(keys))
        file = files.local_copy(keys.namespace, name, fetch, editable=True)
        about = packing.to_value(file.arrays["about"])
        reader = cls(
            keys,
            about["revision"],
            Layout(about["size"], frozenset(about["prefixes"])),
            Columns.load(index, file.arrays),
            Lexicon.load(file.arrays),
            Texts(keys, [SegmentInfo(*each) for each in about["built"]]),
        )
        reader._file = file
        return reader

    def is_intact(self) -> bool:
        """Whether nothing has written to its files. Otherwise, nothing read from it is sound."""
        return (not self._file or self._file.is_intact()) and self.texts.is_intact()

    def save(self) -> None:
        """Store a new generation's snapshot, which all its readers start from."""
        about = {
            "revision": self.revision,
            "size": self.layout.size,
            "prefixes": list(self.layout.prefixes),
            "built": list(map(tuple, self.texts.built)),
        }
        arrays = (
            {"about": packing.from_value(about)} | self.columns.arrays() | self.lexicon.arrays()
        )
        files.store(
            self.keys.namespace, name := _snapshot_name(self.keys), packing.compress(arrays)
        )
        files.local_copy(self.keys.namespace, name, lambda: arrays)

    def read(self, confirmed: str, request: Request) -> Reply:
        with self.lock:
            seen = self.revision
            while True:
                reply = evaluate(self.keys, confirmed, self.revision, request)
                for revision, change in reply.changes:
                    self._apply(change)
                    self.revision = revision
                if self.revision == reply.revision:
                    reply.changed = self.revision != seen
                    return reply

    def refresh(self, confirmed: str) -> None:
        self.read(confirmed, Request())

    def _apply(self, change: Change) -> None:
        self.columns.apply(change)
        self.lexicon.add(change.words)
        self.feed_length += ROWS_A_WRITE + len(change.rows)
        if change.segment:
            self.texts = self.texts.with_edit(SegmentInfo(*change.segment), change.replaced)


def _snapshot_name(keys: Keys) -> str:
    return f"{keys.generation}-snapshot"

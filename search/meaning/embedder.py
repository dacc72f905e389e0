"""Give each row of an index the vector of its first two texts, the most recent rows first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np
from more_itertools import chunked
from xxhash import xxh3_64_intdigest

from search.arrays import Integers, Mask
from search.indexing import documents
from search.matching import ordering
from search.meaning import model
from search.meaning.model import Model, Vector
from search.meaning.similarity import passage
from search.meaning.vectors import Vectors
from search.models import Embedding
from search.schema import Index
from search.store.columns import EXISTS
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis.feed import Key
from search.store.segments.texts import Texts

LOOKED_UP_AT_ONCE = 200
MADE_AT_ONCE = 16


def prune(index: Index, used: Iterable[int]) -> None:
    """Delete the vectors of the texts that no row has any longer."""
    own = Embedding.objects.filter(name=index.name)
    if len(stored := np.fromiter(own.values_list("digest", flat=True).iterator(), np.int64)):
        unused = np.setdiff1d(stored, np.fromiter(used, np.int64))
        for some in chunked(unused.tolist(), LOOKED_UP_AT_ONCE):
            own.filter(digest__in=some).delete()


def all_digests(index: Index) -> Iterator[int]:
    """Of every row's text as SQL has it, which takes no model."""
    for keys in chunked(documents.all_keys(index), LOOKED_UP_AT_ONCE):
        yield from (_digest(index, text) for text in _passages(index, keys))


def _passages(index: Index, keys: Sequence[Key]) -> list[str]:
    """Empty for a row that is not in English. The model finds all German texts alike."""
    found = documents.read_texts(index, keys, index.title_and_body)
    return [
        passage(*(each.utf8.decode() for each in texts)) if texts and not texts[0].languages else ""
        for texts in map(found.get, keys)
    ]


def _digest(index: Index, text: str) -> int:
    return xxh3_64_intdigest(f"{index.name} {model.NAME} {text}".encode()) >> 1


class Embedder:
    """For one generation. It starts empty, and finds most vectors in SQL."""

    def __init__(self, index: Index, reader: Reader, sentences: Model) -> None:
        self._index, self.keys, self._model = index, reader.keys, sentences
        self._capacity = capacity = reader.layout.capacity
        with files.folder(reader.keys.namespace) as scratch:
            self.vectors = Vectors(capacity, scratch)
        self._texts: Texts | None = None
        self._versions, self._read_versions = np.zeros((2, capacity), np.uint64)
        """Of each row's texts, in the index and when they were last read here."""
        self._digests = np.zeros(capacity, np.int64)
        self._is_readable = np.zeros(capacity, bool)
        self._is_pruned = False
        self.done = self.total = 0

    def step(self, reader: Reader) -> bool:
        """A fraction of a second's work. False if there was none to do."""
        with reader.lock:
            exists = np.zeros(self._capacity, bool)
            exists[: len(reader.columns)] = reader.columns[EXISTS][: self._capacity]
            texts = reader.texts
        self._note_versions(texts)
        changed = exists & (self._versions != self._read_versions)
        missing = exists & self._is_readable & ~self.vectors.present
        self.total, self.done = int(exists.sum()), int((exists & ~changed & ~missing).sum())
        if changed.any():
            self._read(reader, self._latest(reader, changed, LOOKED_UP_AT_ONCE), make=False)
        elif not self._is_pruned:
            prune(self._index, self._digests[exists])
            self._is_pruned = True
        elif missing.any():
            self._read(reader, self._latest(reader, missing, MADE_AT_ONCE), make=True)
        return self.done < self.total

    def vector(self, text: str) -> Vector:
        """Of a question. If the text is a row's, as on an item's page, it is stored already."""
        digest = _digest(self._index, text)
        stored = self._stored([digest]) if digest in self._digests else {}
        return stored[digest] if stored else self._model.vector(text)

    def _note_versions(self, texts: Texts) -> None:
        if texts is self._texts:
            return
        versions, read = np.zeros_like(self._versions), len(self._index.title_and_body)
        for segment, replaced in texts.segments():
            own = np.where(replaced[:read], 0, segment.digests[:read])
            fits = segment.rows < self._capacity
            for field, digests in enumerate(own):
                versions[segment.rows[fits]] ^= digests[fits] >> field
        self._texts, self._versions = texts, versions

    def _latest(self, reader: Reader, among: Mask, most: int) -> Integers:
        with reader.lock:
            rows = np.flatnonzero(among)
            return ordering.page(self._index, reader.columns, rows, None, (), range(most))

    def _read(self, reader: Reader, rows: Integers, *, make: bool) -> None:
        passages = _passages(self._index, reader.columns.keys(rows))
        digests = [_digest(self._index, text) for text in passages]
        self._is_readable[rows] = list(map(bool, passages))
        vectors = self._stored(list(compress(digests, passages)))
        if make:
            pairs = zip(digests, passages, strict=True)
            lacking = {digest: text for digest, text in pairs if text and digest not in vectors}
            made = {digest: self._model.vector(text) for digest, text in lacking.items()}
            new = (Embedding(d, self._index.name, each.tobytes()) for d, each in made.items())
            Embedding.objects.bulk_create(new, ignore_conflicts=True)
            vectors |= made
        for row, digest in zip(rows.tolist(), digests, strict=True):
            if digest in vectors:
                self.vectors.put(row, vectors[digest])
            else:
                self.vectors.present[row] = False
        self._digests[rows], self._read_versions[rows] = digests, self._versions[rows]

    def _stored(self, digests: Iterable[int]) -> dict[int, Vector]:
        found = Embedding.objects.filter(digest__in=digests).values_list("digest", "vector")
        return {digest: np.frombuffer(vector, np.int8) for digest, vector in found}

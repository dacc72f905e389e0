"""Compare an index with the database, set by set. Rows that change meanwhile are passed over."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from more_itertools import chunked

from search.arrays import Integers
from search.errors import IndexLost
from search.indexing import analysis, backfill, documents, inversion, rebuild, sync, updates
from search.indexing.status import Status
from search.models import PendingChange
from search.schema import Index
from search.store.columns import EXISTS, WAITS
from search.store.reader import Reader
from search.store.redis import loader, terms
from search.store.redis.evaluation import evaluate
from search.store.redis.feed import Key
from search.store.redis.sets import Request

SETS_AT_ONCE = 200
UNKNOWN = "?"
"""Stands for the key of a row that some set has, and the columns have not."""


def differences(index: Index) -> list[str]:
    while True:
        before = Status.of(index)
        try:
            with Reader.privately(index):
                return _Audit(index).run()
        except IndexLost:
            after = Status.of(index)
            if after.generation == before.generation:  # Otherwise it was just rebuilt.
                return ["The index is missing or outdated."] if documents.all_keys(index) else []


class _Audit:
    def __init__(self, index: Index) -> None:
        self._index = index
        status, reader = sync.catch_up(index)
        backfill.fill_fields(index, reader)
        self._status = status
        # A reader of its own, which stays at one moment.
        self._reader = Reader.load(index, status.keys)
        self._reader.refresh(status.revision)
        self._seen = self._reader.revision
        self._changed: set[Key] = set()
        self._found: list[tuple[Key, str]] = []
        """Each difference, with the primary key that it is about."""

    def run(self) -> list[str]:
        reader, columns = self._reader, self._reader.columns
        self._compare_rows()
        own, filed = loader.stored_terms(reader.keys)
        unexpected = own | filed
        words = inversion.Inversion(
            reader.texts, reader.layout, lambda start, _: start in reader.layout.prefixes
        )
        lookups = ((term, rows) for _, term, rows in inversion.lookup_sets(columns))
        for term, expected, found in self._read(chain(lookups, words.sets())):
            unexpected.discard(term)
            self._differ(term, expected ^ found)
            if terms.is_filed(term) and term not in filed:
                self._differ(f"{term} in its bucket", expected)
        for term, _, found in self._read((term, np.zeros(0, int)) for term in unexpected):
            self._differ(term, found)
        pending = PendingChange.objects.filter(name=self._index.name).values_list("key", flat=True)
        changed = {*pending, *map(str, columns.keys(columns[WAITS].nonzero()[0]))}
        self._evaluate(Request())
        if self._changed:
            changed.update(map(str, self._changed), [UNKNOWN])  # Any may have added a row.
        return [f"Row {key}: {problem}" for key, problem in self._found if str(key) not in changed]

    def _compare_rows(self) -> None:
        index, columns = self._index, self._reader.columns
        existing = columns[EXISTS].nonzero()[0]
        left = dict(zip(columns.keys(existing), existing.tolist(), strict=True))
        for some in chunked(documents.all_keys(index), rebuild.BATCH):
            self._found += ((key, "the index lacks it") for key in some if key not in left)
            if numbers := {key: left.pop(key) for key in some if key in left}:
                self._compare_versions(dict(sorted(numbers.items(), key=lambda each: each[1])))
        self._found += ((key, "the database lacks it") for key in left)

    def _compare_versions(self, numbers: dict[Key, int]) -> None:
        index, columns, keys = self._index, self._reader.columns, list(numbers)
        rows = np.array(list(numbers.values()))
        values = documents.read_values(index, keys, index.valued)
        truth = updates.change_of(
            rows.tolist(), {key: values.get(key) for key in keys}, index.valued
        )
        differs = np.zeros(len(keys), bool)
        for name, own in truth.lookups.items():
            pairs = zip(own, columns.values(name, rows), strict=True)
            differs |= [_folded(one) != _folded(other) for one, other in pairs]
        for name, own in truth.columns.items():
            differs |= ~np.isclose(np.array(own, float), columns[name][rows], 0, 0, equal_nan=True)
        texts = documents.read_texts(index, keys, index.texts) if index.texts else {}
        everything = np.ones((len(index.texts), len(rows)), bool)
        digests = self._reader.texts.describe(rows, everything)[0].T.tolist()
        for key, own, is_different in zip(keys, digests, differs, strict=True):
            if is_different or own != list(map(analysis.digest, texts.get(key, ()))):
                self._found.append((key, "the index has another version of it"))

    def _read(
        self, sets: Iterable[tuple[str, Integers]]
    ) -> Iterator[tuple[str, set[int], set[int]]]:
        for batch in map(dict, chunked(sets, SETS_AT_ONCE)):
            found = self._evaluate(Request(sets=list(batch)))
            for (term, rows), stored in zip(batch.items(), found, strict=True):
                yield term, set(rows.tolist()), set(stored.tolist())

    def _evaluate(self, request: Request) -> list[Integers]:
        while True:
            reply = evaluate(self._status.keys, self._seen, self._seen, request)
            for revision, change in reply.changes:
                self._seen = revision
                self._changed.update(change.keys)
            if self._seen == reply.revision:
                return reply.sets

    def _differ(self, term: str, numbers: set[int]) -> None:
        columns = self._reader.columns
        for number in numbers:
            [key] = columns.keys(np.array([number])) if number < columns.size else [UNKNOWN]
            self._found.append((key, f"wrong in the set {term}"))


def _folded(values: list[str] | None) -> set[str]:
    return {each.casefold() for each in values or ()}

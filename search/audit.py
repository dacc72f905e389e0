"""Compare an index with the database, set by set. Rows that change meanwhile are passed over."""

import math
from collections.abc import Iterable, Iterator

from more_itertools import chunked

from search import rebuild, sync
from search.arrays import Integers
from search.errors import IndexLost
from search.indexing import terms
from search.indexing.inversion import Inversion
from search.models import PendingChange, Status
from search.schema import Index
from search.store import feed, inventory, reader
from search.store.keys import Keys
from search.store.sets import Request

SETS_AT_ONCE = 200
UNKNOWN = "?"
"""Stands for the key of a row that some set has, and no record."""


def differences(index: Index) -> list[str]:
    while True:
        before = Status.of(index)
        try:
            return _Audit(index).run()
        except IndexLost:
            if Status.of(index).generation == before.generation:  # Otherwise it was just rebuilt.
                return ["The index is missing or outdated."] if rebuild.all_keys(index) else []


class _Audit:
    def __init__(self, index: Index) -> None:
        self._index = index
        status = sync.catch_up(index, math.inf)
        head = feed.since(status.keys, status.stamp)
        self._status = sync.catch_up(index, math.inf, beyond=head.stamp)
        self._keys_by_number: dict[int, str] = {}
        self._found: list[tuple[str, str]] = []
        """Each difference, with the primary key that it is about."""

    def run(self) -> list[str]:
        keys = self._status.keys
        inversion = Inversion(self._index, reader.read_layout(keys))
        self._compare_rows(keys, inversion)
        unexpected, listed = inventory.terms(keys), inventory.vocabulary(keys)
        for term, expected, stored in self._read(inversion.sets()):
            unexpected.discard(term)
            self._differ(term, expected ^ stored)
            if terms.is_listed(term) and term not in listed:
                self._differ(f"{term} in the vocabulary", expected)
        for term, _, stored in self._read((term, None) for term in unexpected):
            self._differ(term, stored)
        pending = PendingChange.objects.filter(name=self._index.name).values_list("key", flat=True)
        changed = set(pending)
        if written := feed.since(keys, self._status.stamp).changed:
            changed.update(written, [UNKNOWN])  # Any of these may have added or deleted a row.
        return [f"Row {key}: {problem}" for key, problem in self._found if key not in changed]

    def _compare_rows(self, keys: Keys, inversion: Inversion) -> None:
        left = inventory.primary_keys(keys)
        for batch in rebuild.read_all(self._index, rebuild.all_keys(self._index)):
            wanted = {str(document.row.key): document for document in batch}
            left -= wanted.keys()
            records = list(reader.read_records(keys, list(wanted)))
            inversion.add(records)
            for number, document in records:
                self._keys_by_number[number] = key = str(document.row.key)
                if wanted.pop(key) != document:
                    self._found.append((key, "the index has another version of it"))
            self._found += ((key, "the index lacks it") for key in wanted)
        self._found += ((key, "the database lacks it") for key in left)
        for number, document in reader.read_records(keys, list(left)):
            self._keys_by_number[number] = str(document.row.key)

    def _read(
        self, sets: Iterable[tuple[str, Integers | None]]
    ) -> Iterator[tuple[str, set[int], set[int]]]:
        status, seen = self._status, self._status.stamp
        for batch in map(dict, chunked(sets, SETS_AT_ONCE)):
            reply = reader.read(status.keys, status.stamp, seen, Request(sets=list(batch)))
            seen = reply.changes.stamp
            for (term, rows), stored in zip(batch.items(), reply.sets, strict=True):
                yield term, set(() if rows is None else rows.tolist()), set(stored.tolist())

    def _differ(self, term: str, numbers: set[int]) -> None:
        for number in numbers:
            key = self._keys_by_number.get(number, UNKNOWN)
            self._found.append((key, f"wrong in the set {term}"))

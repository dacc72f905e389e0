"""Turn many rows, each with its terms, into many terms, each with its rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import count, pairwise

import numpy as np

from search.arrays import Integers, ranges
from search.indexing import phrases, terms
from search.indexing.layout import Layout, chunk_terms, word_terms
from search.schema import Index
from search.store.records import Record
from search.text.words import chunks

CACHED_CHUNKS = 1 << 19


class Inversion:
    def __init__(self, index: Index, layout: Layout) -> None:
        self.layout = layout
        self._index = index
        self._numbered: defaultdict[str, int] = defaultdict(count().__next__)
        self._terms = _Pairs()
        self._phrases = _Pairs()
        self._chunk_terms = lru_cache(CACHED_CHUNKS)(lambda c: chunk_terms(c, layout.leads))
        self._chunk_codes = lru_cache(CACHED_CHUNKS)(phrases.chunk_codes.__wrapped__)

    def add(self, records: Sequence[Record]) -> None:
        sets: list[int] = []
        counts, codes = [], []
        for _, (row, text) in records:
            pieces = chunks(text)
            found = word_terms(text, pieces, self._chunk_terms)
            found.update(terms.lookup_terms(self._index, row))
            sets += map(self._numbered.__getitem__, found)
            counts.append(len(found))
            codes.append(b"".join(map(self._chunk_codes, pieces)) + phrases.BREAK)
        numbers = np.array([record.number for record in records], np.int32)
        places = np.arange(len(records))
        self._terms.add(np.array(sets, np.int64), places.repeat(counts), numbers)
        positions, phrase_sets = self.layout.phrases.find(phrases.as_stream(b"".join(codes)))
        owners = places.repeat([len(each) // 8 for each in codes])
        self._phrases.add(phrase_sets, owners[positions], numbers)

    def sizes(self) -> dict[str, int]:
        """Of the sets for lookups, words and tokens. Nothing can be added after this."""
        return {term: len(rows) for term, rows in self._rows.items()}

    def sets(self) -> Iterator[tuple[str, Integers]]:
        yield from self._rows.items()
        for number, rows in enumerate(self._phrases.by_set()):
            if len(rows):
                yield self.layout.phrases.term(number), rows
        narrower = defaultdict(list)
        for term in filter(terms.is_listed, self._rows):
            for wider in self.layout.wider_terms(term):
                narrower[wider].append(self._rows[term])
        for term, parts in narrower.items():
            yield term, _union(parts)

    @cached_property
    def _rows(self) -> dict[str, Integers]:
        self._chunk_terms.cache_clear()
        self._chunk_codes.cache_clear()
        return dict(zip(self._numbered, self._terms.by_set(), strict=True))


def _union(parts: list[Integers]) -> Integers:
    if len(parts) == 1:
        return parts[0]
    rows = np.concatenate(parts)
    if len(rows) < 1_000:
        return _distinct(rows)
    present = np.zeros(rows.max() + 1, bool)
    present[rows] = True
    return np.flatnonzero(present)


def _distinct(values: Integers) -> Integers:
    values.sort()
    return values[np.diff(values, prepend=-1) != 0]


class _Pairs:
    """Which rows are in which numbered sets, at two bytes a pair until they are asked for."""

    def __init__(self) -> None:
        self._batches: list[tuple[Integers, Integers, Integers, Integers]] = []

    def add(self, sets: Integers, places: Integers, numbers: Integers) -> None:
        """Each of `places` says which of the batch's `numbers` is in the set beside it."""
        pairs = _distinct(sets << 16 | places)
        starts = np.flatnonzero(np.diff(pairs >> 16, prepend=-1))
        which, sizes = pairs[starts] >> 16, np.diff(starts, append=len(pairs))
        if len(pairs):
            compact = which.astype(np.int32), sizes.astype(np.int32), pairs.astype(np.uint16)
            self._batches.append((*compact, numbers))

    def by_set(self) -> Iterator[Integers]:
        totals = np.zeros(max((batch[0][-1] + 2 for batch in self._batches), default=1), np.int64)
        for which, sizes, _, _ in self._batches:
            totals[which + 1] += sizes
        edges = totals.cumsum()
        rows, filled = np.empty(edges[-1], np.int32), edges.copy()
        while self._batches:
            which, sizes, places, numbers = self._batches.pop(0)
            rows[ranges(filled[which], sizes)] = numbers[places]
            filled[which] += sizes
        return (rows[start:end] for start, end in pairwise(edges.tolist()))

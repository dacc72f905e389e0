"""Turn many rows, each with its terms, into many terms, each with its rows."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np

from search.arrays import Integers, ranges
from search.indexing import phrases, terms
from search.indexing.layout import Layout, chunk_terms, title_chunks
from search.schema import Index
from search.store.records import Record
from search.text.words import FIELD_BREAK, chunks

T = TypeVar("T")


class Inversion:
    def __init__(self, index: Index, layout: Layout) -> None:
        self.layout = layout
        self._index = index
        self._numbered: defaultdict[str, int] = defaultdict(count().__next__)
        self._terms = _Pairs()
        self._phrases = _Pairs()
        number, codes = self._numbered.__getitem__, phrases.chunk_codes.__wrapped__
        self._texts = _Chunks(
            lambda chunk: map(number, chunk_terms(chunk, layout.leads)),
            lambda chunk: array("q", codes(chunk)),
        )
        self._titles = _Chunks(
            lambda chunk: map(number, map(terms.in_title, chunk_terms(chunk, layout.leads)))
        )

    def add(self, records: Sequence[Record]) -> None:
        numbers = np.array([record.number for record in records], np.int32)
        texts = [record.document.text for record in records]
        words, (codes, places) = self._texts.expand([chunks(text + FIELD_BREAK) for text in texts])
        (title_words,) = self._titles.expand(list(map(title_chunks, texts)))
        values = [list(terms.lookup_terms(self._index, each.document.row)) for each in records]
        for found in (words, title_words, _numbered(values, self._numbered)):
            self._terms.add(*found, numbers)
        positions, phrase_sets = self.layout.phrases.find(phrases.as_stream(codes.tobytes()))
        self._phrases.add(phrase_sets, places[positions], numbers)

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
        self._texts.clear()
        return dict(zip(self._numbered, self._terms.by_set(), strict=True))


class _Chunks(dict[bytes, int]):
    """Chunks repeat, so each is analysed once, into numbers. NumPy does the repeating."""

    def __init__(self, *analyses: Callable[[bytes], Iterable[int]]) -> None:
        self._tables = [(analyse, array("q"), array("q", [0])) for analyse in analyses]

    def __missing__(self, chunk: bytes) -> int:
        for analyse, values, edges in self._tables:
            values.extend(analyse(chunk))
            edges.append(len(values))
        self[chunk] = number = len(self)
        return number

    def expand(self, texts: list[list[bytes]]) -> Iterator[tuple[Integers, Integers]]:
        """For each analysis: its numbers for the texts end to end, and which text each is from."""
        which, places = _numbered(texts, self)
        for _, values, edges in self._tables:
            starts = np.frombuffer(edges, np.int64).take(which)
            lengths = np.frombuffer(edges, np.int64).take(which + 1) - starts
            found = np.frombuffer(values, np.int64).take(ranges(starts, lengths))
            yield found, places.repeat(lengths)


def _numbered(lists: list[list[T]], numbers: dict[T, int]) -> tuple[Integers, Integers]:
    places = np.arange(len(lists)).repeat(list(map(len, lists)))
    return np.fromiter(map(numbers.__getitem__, chain(*lists)), np.int64, len(places)), places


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

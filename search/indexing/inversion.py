"""Turn many rows, each with its terms, into many terms, each with its rows."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import TypeVar

import numpy as np

from search.arrays import Integers, ranges
from search.indexing import phrases, terms
from search.indexing.layout import Layout, chunk_terms
from search.indexing.pairs import MOST_TEXTS, Pairs, Postings
from search.schema import Index
from search.store.records import Record
from search.text.words import FIELD_BREAK, chunks

T = TypeVar("T")
Sourced = tuple[Integers, Integers]
"""Numbers end to end, and where each came from."""


class Inversion:
    def __init__(self, index: Index, layout: Layout) -> None:
        self.layout = layout
        self._index = index
        # The sets of phrases have their numbers already.
        self._numbered: defaultdict[str, int] = defaultdict(count(len(layout.phrases)).__next__)
        self._pairs = Pairs()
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
        texts = [text for each in records for text in each.document.text.split(FIELD_BREAK)]
        each_has = len(self._index.texts) or 1
        rows = np.arange(len(records)) * MOST_TEXTS
        sources = np.add.outer(rows, np.arange(each_has)).ravel()
        pieces = [chunks(text + FIELD_BREAK) for text in texts]
        words, (codes, places) = self._texts.expand(pieces, sources)
        positions, phrase_sets = self.layout.phrases.find(phrases.as_stream(codes.tobytes()))
        (title_words,) = self._titles.expand(pieces[::each_has], rows)
        values = [list(terms.lookup_terms(self._index, each.document.row)) for each in records]
        lookups = _numbered(values, self._numbered, rows)
        for sets, whence in (words, (phrase_sets, places[positions]), title_words, lookups):
            self._pairs.add(sets, whence, numbers)

    def sizes(self) -> dict[str, int]:
        """Of the sets for lookups, words, tokens and phrases. Nothing can be added after this."""
        sizes = np.diff(self._postings.edges).tolist()
        return {term: sizes[number] for term, number in self._numbers.items()}

    def sets(self) -> Iterator[tuple[str, Integers]]:
        for term, parts in self._parts():
            yield term, self._postings.of(parts)
            if term in self.layout.large:
                for text, rows in enumerate(self._postings.by_text(parts, len(self._index.texts))):
                    if len(rows):
                        yield terms.in_text(text, term), rows

    def _parts(self) -> Iterator[tuple[str, Sequence[int]]]:
        """Each term, with the numbered sets that make up its own."""
        narrower = defaultdict(list)
        for term, number in self._numbers.items():
            yield term, (number,)
            for wider in self.layout.wider_terms(term) if terms.is_listed(term) else ():
                narrower[wider].append(number)
        yield from narrower.items()

    @cached_property
    def _postings(self) -> Postings:
        self._texts.clear()
        return self._pairs.postings(len(self.layout.phrases) + len(self._numbered))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        used = np.flatnonzero(np.diff(self._postings.edges[: len(self.layout.phrases) + 1]))
        return self._numbered | {self.layout.phrases.term(each): each for each in used.tolist()}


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

    def expand(self, texts: list[list[bytes]], sources: Integers) -> Iterator[Sourced]:
        """For each analysis, its numbers for the texts."""
        which, places = _numbered(texts, self, sources)
        for _, values, edges in self._tables:
            starts = np.frombuffer(edges, np.int64).take(which)
            lengths = np.frombuffer(edges, np.int64).take(which + 1) - starts
            found = np.frombuffer(values, np.int64).take(ranges(starts, lengths))
            yield found, places.repeat(lengths)


def _numbered(lists: list[list[T]], numbers: dict[T, int], sources: Integers) -> Sourced:
    places = sources.repeat(list(map(len, lists)))
    return np.fromiter(map(numbers.__getitem__, chain(*lists)), np.int64, len(places)), places

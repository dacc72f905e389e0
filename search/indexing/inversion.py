"""Work out every set of an index from its segments and columns, a range of terms at a time."""

import math
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator
from itertools import chain, compress, count, pairwise, product

import numpy as np

from search.arrays import Integers, distinct, edges_of
from search.store.columns import EXISTS, Columns
from search.store.redis import terms
from search.store.redis.layout import Layout
from search.store.segments.texts import Texts
from search.store.segments.vocabulary import PAST_ALL

AT_ONCE = 1_000_000
"""Postings in memory, besides two for each row. A term counts as ten."""

SHARES = (0, 0.05, 0.1, 0.9)
"""Of the work, before the title's words, its stems, all words and all stems."""

Sets = Iterator[tuple[str, Integers]]


def lookup_sets(columns: Columns) -> Iterator[tuple[str | None, str, Integers]]:
    """Each with its field."""
    if len(everything := np.flatnonzero(columns[EXISTS])):
        yield None, terms.EVERYTHING, everything
    lookups = columns.lookups
    for group in range(len(lookups.groups)):
        values, lengths = lookups.spread(columns[f"codes:{group}"][: columns.size])
        values = lookups.unified(values)
        rows, edges = _grouped(values << 32 | np.arange(columns.size).repeat(lengths), 0)
        for number, (start, end) in enumerate(pairwise(edges)):
            if end > start:
                field = lookups.field_of(number)
                yield field, terms.lookup(field, lookups.spellings[number]), rows[start:end]


class Inversion:
    def __init__(self, texts: Texts, layout: Layout, is_kept: Callable[[str, float], bool]) -> None:
        """`is_kept` says whether a prefix has a set, given what it would cost Redis to gather."""
        self._segments, self._layout, self._is_kept = texts.segments(), layout, is_kept
        self._rows = max((segment.rows.item(-1) + 1 for segment, _ in self._segments), default=0)

    def sets(self, report: Callable[[float], None] = lambda share: None) -> Sets:
        """Words and stems in alphabetical order, with prefixes among them."""
        for done, (title, kind) in enumerate(product((True, False), (terms.WORD, terms.STEM))):
            report(SHARES[done])
            yield from self._starting_with(kind, title)

    def _starting_with(
        self, start: str, title: bool
    ) -> Generator[tuple[str, Integers], None, Integers]:
        """Also returns the rows that are in any of those sets, some more than once."""
        spans = [segment.terms.find(start, prefix=True) for segment, _ in self._segments]
        load = 10 * sum(map(len, spans)) + sum(
            segment.count_postings(field, span)
            for (segment, _), span in zip(self._segments, spans, strict=True)
            for field in (segment.fields[: title or None] if span else ())
        )
        if not (fits := load <= AT_ONCE + 2 * self._rows):
            spans = [segment.terms.find(start) for segment, _ in self._segments]
        names, rows, edges = self._gather(spans, title)
        yield from zip(names, (rows[first:end] for first, end in pairwise(edges)), strict=True)
        is_word = start.startswith(terms.WORD)
        if fits:
            if is_word:
                yield from self._prefixes(names, rows, edges, len(start))
            return rows
        present = np.zeros(self._rows, bool)
        present[rows] = True
        for longer in self._continuations(start):
            present[(yield from self._starting_with(longer, title))] = True
        rows, name = np.flatnonzero(present), terms.in_title(start) if title else start
        if is_word and start != terms.WORD and self._is_kept(name, math.inf) and len(rows):
            yield terms.prefix(name), rows
        return rows

    def _continuations(self, start: str) -> Iterator[str]:
        """Each start of a term that is one letter longer."""
        low, high = f"{start}\1", start + PAST_ALL
        while firsts := [
            segment.terms[span.start]
            for segment, _ in self._segments
            if (span := segment.terms.between(low, high))
        ]:
            yield (longer := min(firsts)[: len(start) + 1])
            low = longer + PAST_ALL

    def _gather(self, spans: list[range], title: bool) -> tuple[list[str], Integers, list[int]]:
        """The terms that have rows, those rows end to end, and their edges."""
        here = [(*each, span) for each, span in zip(self._segments, spans, strict=True) if span]
        own = [segment.terms.strings(span) for segment, _, span in here]
        names = sorted(set(chain(*own)))
        number = dict(zip(names, count(0, 1 << 32), strict=False)).__getitem__
        pairs = [np.zeros(0, np.int64)]
        for (segment, replaced, span), strings in zip(here, own, strict=True):
            numbers = np.fromiter(map(number, strings), np.int64, len(strings))
            for field in segment.fields[: title or None]:
                places, bounds = segment.postings(field, span)
                found = numbers.repeat(np.diff(bounds)) | segment.rows.take(places)
                pairs.append(found[~replaced[field][places]] if replaced[field].any() else found)
        rows, edges = _grouped(np.concatenate(pairs), len(names))
        names = list(compress(names, np.diff(edges).tolist()))
        return [*map(terms.in_title, names)] if title else names, rows, [*dict.fromkeys(edges)]

    def _prefixes(self, names: list[str], rows: Integers, edges: list[int], length: int) -> Sets:
        # Gathering costs a step for each row of a small set, and a few for each set of any size.
        sizes, largest = np.diff(edges), self._layout.largest_set
        costs = edges_of(np.where(sizes > largest, largest // 16, sizes) + 4).tolist()

        def explore(low: int, high: int, length: int) -> Sets:
            while low < high:
                start = names[low][:length]
                whole = len(start) < length
                end = low + 1 if whole else bisect_left(names, start + PAST_ALL, low, high)
                cost = costs[end] - costs[low] if end - low > 1 else 0
                if not whole and self._is_kept(start, cost):
                    present = np.zeros(self._rows, bool)
                    present[rows[edges[low] : edges[end]]] = True
                    yield terms.prefix(start), np.flatnonzero(present)
                    yield from explore(low, end, length + 1)
                low = end

        return explore(0, len(names), max(length, len(terms.WORD) + 1))


def _grouped(pairs: Integers, groups: int) -> tuple[Integers, list[int]]:
    """From a group's number above each row's: each group's distinct rows, and their edges."""
    pairs = distinct(pairs)
    return pairs & 0xFFFFFFFF, edges_of(np.bincount(pairs >> 32, minlength=groups)).tolist()

"""All of an index's texts at one moment: the rebuild's segments, then those of later edits.

Where several segments have a row's text, the last one holds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter

import numpy as np
from more_itertools import map_reduce
from zstandard import ZstdError

from search.arrays import Integers, Mask
from search.errors import IndexLost
from search.memo import Memo
from search.store.disk import files, packing
from search.store.disk.packing import Arrays
from search.store.redis.connection import ask
from search.store.redis.keys import Keys
from search.store.segments import compounds
from search.store.segments.segment import Located, Segment, SegmentInfo, with_postings
from search.text import stems
from search.text.patterns import Pattern

LARGEST_UNMAPPED = 100_000
"""Bytes. A segment no larger is not worth a file."""
MOST_REMEMBERED = 128

Search = tuple[tuple[Pattern, ...], tuple[int, ...]]
"""Patterns of which to find any, and in which fields. No fields means any."""


def fetch_built(namespace: str, name: str) -> Arrays:
    """One of a rebuild's segments, from its original in SQL."""
    return with_postings(files.fetch(namespace, name))


class Texts:
    def __init__(
        self, keys: Keys, built: Sequence[SegmentInfo], edits: Sequence[SegmentInfo] = ()
    ) -> None:
        self._keys, self.built, self.edits = keys, built, edits
        self._end = max((each.last_row + 1 for each in (*built, *edits)), default=0)
        self._opened: dict[str, Segment] = {}
        self.remember = Memo(MOST_REMEMBERED)
        """What follows from these texts alone. Each keystroke repeats the words of the last."""

    def with_edit(self, new: SegmentInfo, replaced: Sequence[str]) -> Texts:
        """With a segment at the end, or in the place of those that were merged into it."""
        kept = [each for each in self.edits if each.name not in replaced]
        place = [each.name for each in self.edits].index(replaced[0]) if replaced else len(kept)
        after = Texts(self._keys, self.built, [*kept[:place], new, *kept[place:]])
        after._opened = {n: each for n, each in self._opened.copy().items() if n not in replaced}
        return after

    def open(self, info: SegmentInfo) -> Segment:
        if (segment := self._opened.get(info.name)) is None:
            make = partial(self._fetch, info)
            if info.size > LARGEST_UNMAPPED:
                segment = Segment(files.local_copy(self._keys.namespace, info.name, make))
            else:
                segment = Segment(make())
            self._opened[info.name] = segment
        return segment

    def make_files(self) -> None:
        """Those of large edits, which a search would otherwise have to wait for."""
        for each in self.edits:
            if each.size > LARGEST_UNMAPPED:
                self.open(each)

    def is_intact(self) -> bool:
        """Whether nothing has written to the files of the segments that are open."""
        return all(each.file.is_intact() for each in self._opened.copy().values() if each.file)

    def segments(self) -> list[tuple[Segment, Mask]]:
        """Each, with whether a later one has replaced its text for each field and row."""
        return [*zip(map(self.open, [*self.built, *self.edits]), self._replaced, strict=True)]

    def having(self, searches: Sequence[Search], length: int) -> Mask:
        """The rows that have all of these, in a mask of this length or more."""
        bits = self.remember(tuple(searches), lambda: np.packbits(self._having(searches, length)))
        return np.unpackbits(bits).view(bool)

    def _having(self, searches: Sequence[Search], length: int) -> Mask:
        left, length = None, max(length, self._end)
        # A long one is likely to be rare, and to leave few segments for the others.
        for patterns, fields in sorted(searches, key=lambda each: -len("".join(each[0][0].words))):
            found = np.zeros(length, bool)
            for segment, replaced in self.segments():
                if left is not None and not left[segment.rows[0] : segment.rows[-1] + 1].any():
                    continue
                for pattern in patterns:
                    if (matches := segment.matching(pattern, fields or segment.fields)) is not None:
                        found[segment.rows.compress((matches > replaced).any(axis=0))] = True
            left = found if left is None else left & found
            if not left.any():
                break
        return np.ones(length, bool) if left is None else left

    def splits(self, word: str) -> list[tuple[str, str]]:
        """The pairs of neighbouring words that spell this one, in any row, seen or not."""
        return compounds.splits((each.compounds for each, _ in self.segments()), word)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those besides English that any row has words in, seen or not."""
        return tuple(sorted(self._stems))

    def known_stems(self, written: str) -> list[str]:
        """A word's stems in those languages, if any row has them."""
        return [
            stem
            for stem in stems.foreign_stems(written, self.languages)
            if any(f"{stem}\n" in each for each in self._stems.get(stems.language_of(stem), ()))
        ]

    def compounds_with(self, written: str) -> list[str]:
        """The stems of the compounds that have this word as a part."""
        found = (
            stems.compounds_among(self._stems[language], written, language)
            for language in stems.COMPOUNDING
            if language in self._stems
        )
        return sorted({*chain(*found)})

    def locate(
        self, rows: Integers, wanted: Mask, among: Sequence[SegmentInfo] = ()
    ) -> Iterator[Located]:
        """Where some ascending rows' texts are. `wanted` has a flag for each field and row."""
        unfound = wanted.copy()
        for info in reversed(among or [*self.built, *self.edits]):
            start, end = rows.searchsorted([info.first_row, info.last_row + 1]).tolist()
            if not unfound[:, start:end].any():
                continue
            segment = self.open(info)
            places = segment.rows.searchsorted(rows[start:end])
            here = (segment.digests[:, places] != 0) & (segment.rows[places] == rows[start:end])
            fields, asked = (here & unfound[:, start:end]).nonzero()
            if len(asked):
                unfound[fields, start + asked] = False
                yield Located(segment, fields, start + asked, places[asked])

    def describe(self, rows: Integers, wanted: Mask) -> tuple[Integers, Integers]:
        """For each field and row that is wanted, its text's digest and length, or else 0."""
        digests, lengths = np.zeros(wanted.shape, np.uint64), np.zeros(wanted.shape, np.int32)
        for segment, fields, asked, places in self.locate(rows, wanted):
            digests[fields, asked] = segment.digests[fields, places]
            lengths[fields, asked] = segment.lengths()[fields, places]
        return digests, lengths

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        """By language, each segment's."""
        found = (self.open(info).foreign_stems.items() for info in [*self.built, *self.edits])
        return map_reduce(chain(*found), itemgetter(0), itemgetter(1))

    @cached_property
    def _replaced(self) -> list[Mask]:
        infos = [*self.built, *self.edits]
        if not infos:
            return []
        shape = len(self.open(infos[-1]).fields), self._end
        later, of_edits = np.zeros(shape, bool), []
        for segment in map(self.open, reversed(self.edits)):
            of_edits.append(later[:, segment.rows])
            later[:, segment.rows] |= segment.digests != 0
        # The rebuild's segments each have a run of rows of their own.
        of_built = [later[:, each.first_row : each.last_row + 1] for each in self.built]
        return of_built + of_edits[::-1]

    def _fetch(self, info: SegmentInfo) -> Arrays:
        if info in self.built:
            return fetch_built(self._keys.namespace, info.name)
        try:
            return with_postings(
                packing.decompress(ask("GET", self._keys.segment(info.name)) or b"")
            )
        except ZstdError as error:
            raise IndexLost from error

"""How well some rows answer a query: the one scorer of matches, close matches and duplicates.

A score is a sum of parts. docs/relevance.md says how the constants were chosen.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers, Mask, distinct
from search.matching.context import Context
from search.query.ranges import microseconds
from search.ranking.keywords import Keyword
from search.store.segments import occurrences
from search.store.segments.occurrences import APART

MOST_READ, MOST_READ_FOR_CODE = 1_500, 20_000
"""Words of each text. Traces are often deep in long logs."""

# BM25F
K1, B = 0.9, 0.5
TITLE_WEIGHT = 4
USUAL_TITLE, USUAL_TEXT = 9, 150
"""Lengths in words. They are fixed, so that hidden rows change no score."""
INEXACT = 0.85
"""What another form, a correction or a part of a longer word counts for."""
SCATTERED = 0.4
"""What an occurrence counts for with none of the query's other words near it."""
NEAR = 4
"""With so many words in between, it makes up a quarter of the rest."""

SEQUENCE = 10
MEANING = 1.1
SAME_TIME = 20 * 24 * 3600e6
TIME = 0.085
"""A row from a year away loses three times this."""
LATER = 0.03
"""What a row loses if it came after the text, since originals tend to come first."""


class Scores:
    def __init__(
        self,
        context: Context,
        keywords: Sequence[Keyword],
        rows: Integers,
        *,
        is_code: bool = False,
    ) -> None:
        """The rows are ascending."""
        self._context, self.rows = context, rows
        self._keywords = keywords
        self._hits = _Hits.of(context, keywords, rows, MOST_READ_FOR_CODE if is_code else MOST_READ)
        counts = self._sum(self._hits.worth)
        near_counts = self._sum(self._hits.worth * _proximity(self._hits))
        weights = np.array([each.weight for each in keywords])
        self.words = _saturated(SCATTERED * counts + (1 - SCATTERED) * near_counts) @ weights
        """From 0 to 1."""
        self.keywords_found = np.count_nonzero(counts, axis=1)
        apart = _saturated(SCATTERED * counts) @ weights
        self.parts = {"words": apart, "proximity": self.words - apart}

    def totals_of(self, rows: Integers) -> Floats:
        totals = np.sum(list(self.parts.values()), axis=0).take(self.rows.searchsorted(rows))
        return totals.round(9)  # So that equal rows tie.

    def parts_of(self, row: int) -> dict[str, float]:
        """Empty if it was not scored."""
        places = np.flatnonzero(self.rows == row).tolist()
        return {name: each.item(place) for place in places for name, each in self.parts.items()}

    def add_sequence(self, words: Sequence[str]) -> None:
        """For a trace: how much of it a row has in the same order, however long the row."""
        numbers = {each.word.words[0]: n for n, each in enumerate(self._keywords)}
        size, hits = len(self._keywords), self._hits
        worth = np.zeros((size, size))
        for first, second in pairwise(numbers[word] for word in words if word in numbers):
            worth[first, second] = self._keywords[first].weight + self._keywords[second].weight
        positions, keywords = hits.positions[hits.is_exact], hits.keywords[hits.is_exact]
        places = np.flatnonzero(np.diff(positions) <= NEAR)
        pairs = keywords.take(places) * size + keywords.take(places + 1)
        rows, pairs = np.divmod(
            distinct(hits.rows[hits.is_exact][places] * size**2 + pairs), size**2
        )
        found = np.bincount(rows, worth.take(pairs), len(self.rows))
        self.parts["sequence"] = SEQUENCE * found / (worth.sum() or 1)

    def add_meaning(self, similarity: Floats) -> None:
        """A row with no vector yet gets the similarity of rows with a like score for words."""
        if (known := ~np.isnan(similarity)).any():
            guess = np.interp(self.words, np.sort(self.words[known]), np.sort(similarity[known]))
            self.parts["meaning"] = MEANING * np.where(known, similarity, guess)

    def add_time(self, when: datetime) -> None:
        self.parts["time"] = -time_penalty(self._context, self.rows, when)

    def _sum(self, values: Floats) -> Floats:
        """Of the hits' values, for each row and keyword."""
        sums = np.zeros((len(self.rows), len(self._keywords)))
        np.add.at(sums.ravel(), self._hits.rows * len(self._keywords) + self._hits.keywords, values)
        return sums


def time_penalty(context: Context, rows: Integers, when: datetime) -> Floats:
    """It grows with the time between `when` and each row's origin."""
    if not (field := context.index.origin):
        return np.zeros(len(rows))
    after = context.reader.columns.measure(field).take(rows) - microseconds(when)
    return np.nan_to_num(TIME * np.log1p(np.abs(after) / SAME_TIME) + LATER * (after > 0))


class _Hits(NamedTuple):
    """Each occurrence of a keyword, in order of position."""

    positions: Integers
    rows: Integers
    keywords: Integers
    is_exact: Mask
    worth: Floats
    """By its field, the length of that, and its form."""

    @classmethod
    def of(
        cls, context: Context, keywords: Sequence[Keyword], rows: Integers, most: int
    ) -> "_Hits":
        fields = len(context.index.texts)
        sought = [
            (number, spelling)
            for number, keyword in enumerate(keywords)
            for spelling in (*keyword.word.spellings, *keyword.corrections)
            if len(spelling.words) == 1
        ]
        found = occurrences.find(context.reader.texts, rows, fields, [w for _, w in sought], most)
        owners = np.array([number for number, _ in sought], int)
        is_typed = np.diff(owners, prepend=-1) > 0  # Each keyword's first spelling.
        is_exact = found.is_exact & is_typed.take(found.words)
        usual = np.array([USUAL_TITLE, *[USUAL_TEXT] * (fields - 1)])
        worth = 1 / (1 - B + B * found.lengths / usual)
        worth[:, 0] *= TITLE_WEIGHT
        texts = found.positions // APART
        each = worth.take(texts) * np.where(is_exact, 1, INEXACT)
        return cls(found.positions, texts // fields, owners.take(found.words), is_exact, each)


def _proximity(hits: _Hits) -> Floats:
    """For each: 1 beside another keyword, and falling towards 0 further from one."""
    positions, keywords, proximity = hits.positions, hits.keywords, np.zeros(len(hits.positions))
    for step in (1, 2):
        between = np.maximum(positions[step:] - positions[:-step] - 1, 0)
        near = (keywords[step:] != keywords[:-step]) / (1 + between / NEAR) ** 2
        np.maximum(proximity[step:], near, out=proximity[step:])
        np.maximum(proximity[:-step], near, out=proximity[:-step])
    return proximity


def _saturated(counts: Floats) -> Floats:
    return counts / (counts + K1)

"""The head of a list: the best matches in the scorer's order, with any close ones among them.

The other matches follow it by merit. Every page works out the same head, so pages keep one order.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from search.arrays import Floats, Integers, Mask, distinct
from search.matching import ordering
from search.matching.matches import matching
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.meaning.similarity import add_nearest
from search.ranking import candidates, close, keywords, originals
from search.ranking.close import Clauses
from search.ranking.keywords import Keyword
from search.ranking.merits import BRANCH, NAMED, SHORT_QUERY, SPELLING, VERBATIM, Matches
from search.ranking.reasons import Reason
from search.ranking.scorer import Scores

FIRST = 25
"""Close matches and originals have a place only among so many rows."""
BESIDE_MANY = 10
"""Close matches take the places among those that the matches leave, or so many if that is more."""
SCORED = 50
"""How many of the matches, chosen by merit."""
HEAD = 1 << 31
"""More than any merit."""


class Closeness(Enum):
    NONE = auto()
    BY_WORDS = auto()
    BY_MEANING = auto()


def may_add_rows(resolved: ResolvedQuery, total: int) -> bool:
    """A short query with many matches lists nothing else, unless it was pasted."""
    return total < FIRST or len(resolved.words) > SHORT_QUERY or bool(resolved.pasted.phrase)


class Ranking:
    def __init__(
        self,
        plan: Plan,
        resolved: ResolvedQuery,
        matches: Matches,
        closeness: Closeness,
    ) -> None:
        self._context, self._corrections = plan.context, plan.corrections
        self._resolved, self._pasted, self._matches = resolved, resolved.pasted, matches
        self._closeness = closeness
        self._allows_close = closeness is not Closeness.NONE and may_add_rows(
            resolved, len(matches.rows)
        )
        self._clauses = Clauses.of(plan.context, resolved)
        self._scores: Scores | None = None
        self.is_widened = False
        """Whether close matches were sought. If not, the model would change nothing."""

        self._verbatim = self._find_verbatim()
        head = self._in_order(matches.rows, matches.merits, range(SCORED))
        if len(self._verbatim) or not self._is_merit_enough(head[:FIRST]):
            head = self._rescore(distinct(np.append(head, self._verbatim[:FIRST])))
        self._originals = originals.of(plan.context, head[:FIRST]) if resolved.words else {}
        head = originals.beside(head, self._originals, self._may_be_listed)

        is_match, room = matches.have(head), max(FIRST - len(matches.rows), BESIDE_MANY)
        is_close = ~is_match & (np.arange(len(head)) < FIRST) & ((~is_match).cumsum() <= room)
        self._head, self.close = head[is_match | is_close], np.sort(head[is_close])

    @cached_property
    def rows(self) -> Integers:
        """The whole list, ascending."""
        return self._with_close(self._matches.rows, self.close)

    @cached_property
    def scores(self) -> Floats:
        """For each of `rows`, a number that gives the list's order."""
        scores = self._with_close(self._matches.merits, 0)
        scores[self.rows.searchsorted(self._head)] = HEAD - np.arange(len(self._head))
        return scores

    def _with_close(self, of_matches: NDArray[Any], of_close: ArrayLike) -> NDArray[Any]:
        return np.insert(of_matches, self._matches.rows.searchsorted(self.close), of_close)

    def _find_verbatim(self) -> Integers:
        if not self._allows_close and self._resolved.query.negates:
            return self._matches.rows[:0]
        rows = close.verbatim(self._context, self._pasted, self._matches.rows)
        return rows if self._allows_close else rows[self._matches.have(rows)]

    def _is_merit_enough(self, first: Integers) -> bool:
        """It is without words, or if a short query's first rows all have them in the title."""
        if not (self._resolved.words or self._clauses.optional):
            return True
        return bool(len(first) and self._matches.are_titled(first).all())

    def _rescore(self, rows: Integers) -> Integers:
        """These rows and any close matches, best first."""
        texts = self._clauses.texts if self._pasted.is_code else self._resolved.texts
        words = keywords.of(texts, self._corrections)
        words = keywords.weighted(self._context, words, count_unknown=not self._pasted.is_code)
        is_answered = self._matches.is_short and len(rows) > 0
        self.is_widened = self._allows_close and self._clauses.is_description and not is_answered
        if self.is_widened:
            self._scores, is_close = self._score_with_candidates(words, rows)
            rows = distinct(np.append(rows, self._scores.rows[is_close]))
        else:
            self._scores = Scores(self._context, words, rows, is_code=self._pasted.is_code)
        return self._by_score(rows, self._scores.totals_of(rows))

    def _score_with_candidates(self, words: list[Keyword], rows: Integers) -> tuple[Scores, Mask]:
        """With whether each scored row is good enough to be a close match."""
        context, pasted = self._context, self._pasted
        found, allowed = candidates.by_words(self._plan(), words, self._clauses.required)
        rows = distinct(np.append(rows, found))
        similarity = np.full(len(rows), np.nan)
        if self._closeness is Closeness.BY_MEANING:
            sentence = pasted.text if pasted.is_code else self._clauses.sentence
            rows, similarity = add_nearest(context.reader.keys, rows, allowed, sentence)
        scores = Scores(context, words, rows, is_code=pasted.is_code)
        scores.add_meaning(similarity)
        if pasted.is_code:
            scores.add_sequence(pasted.words)
        return scores, close.are_close(scores, similarity)

    def _by_score(self, rows: Integers, scores: Floats) -> Integers:
        """Within each tier of merit. A close match competes with the last tier."""
        merits, is_match = self._matches.merits_of(rows), self._matches.have(rows)
        tiers = merits - merits % SPELLING
        tiers[~is_match] = min(tiers[is_match] % NAMED, default=0)
        values = np.where(self._matches.are_titled(rows), merits, tiers + scores)
        values += VERBATIM * np.isin(rows, self._verbatim)
        return self._in_order(rows, values, range(len(rows)))

    def _may_be_listed(self, rows: Integers) -> Mask:
        if not (self._allows_close and self._clauses.optional):
            return self._matches.have(rows)
        with matching(self._plan(), self._clauses.required) as allowed:
            return np.isin(rows, allowed)

    def page(self, wanted: range) -> Integers:
        if wanted.stop <= len(self._head):
            return self._head[wanted.start : wanted.stop]
        return self._in_order(self.rows, self.scores, wanted)

    def lacked(self, close: list[int]) -> dict[int, list[str]]:
        """For each of these close matches, the words that it lacks."""
        return self._clauses.lacked(self._plan(), np.array(close)) if close else {}

    def reasons(self, rows: Integers) -> Iterator[Reason]:
        merits, titled = self._matches.merits_of(rows), self._matches.are_titled(rows).tolist()
        for row, merit, is_titled in zip(rows.tolist(), map(int, merits), titled, strict=True):
            yield Reason(
                is_named=merit >= NAMED,
                is_verbatim=row in self._verbatim,
                branches=merit % NAMED // BRANCH,
                is_as_typed=merit % BRANCH >= 2 * SPELLING,
                is_titled=is_titled,
                parts=self._scores.parts_of(row) if self._scores and not is_titled else {},
                is_original=row in self._originals.values(),
            )

    def _in_order(self, rows: Integers, scores: Floats, wanted: range) -> Integers:
        index, reader = self._context.index, self._context.reader
        with reader.lock:
            return ordering.page(index, reader.columns, rows, scores, (), wanted)

    def _plan(self) -> Plan:
        return Plan(self._context, self._corrections)

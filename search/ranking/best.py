"""The head of a list: the best matches in the scorer's order, with any close ones among them."""

from collections.abc import Container
from enum import Enum, auto

import numpy as np

from search.arrays import Floats, Integers, distinct
from search.matching import ordering
from search.matching.matches import matching
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.meaning.likeness import Question
from search.query.pasting import Pasted
from search.ranking import candidates, close, keywords, originals
from search.ranking.close import Latitude
from search.ranking.merits import BRANCH, NAMED, PASTED, SPELLING, Merits
from search.ranking.reasons import Reason
from search.ranking.scorer import Scores
from search.store.columns import LENGTHS

FIRST = 25
"""Close matches and originals have a place only among so many rows."""
SCORED = 50
GOOD = 0.5
"""A score for words with which a match of two keywords needs no close ones beside it."""


class Closeness(Enum):
    NONE = auto()
    BY_WORDS = auto()
    BY_MEANING = auto()


class Ranking:
    """Every page of a list works out the same head, so that pages keep one order."""

    def __init__(
        self,
        plan: Plan,
        resolved: ResolvedQuery,
        pasted: Pasted,
        closeness: Closeness,
        kinds: Merits,
        matches: Integers,
        merits: Floats,
    ) -> None:
        self._context, self._corrections = plan.context, plan.corrections
        self._resolved, self._pasted, self._closeness = resolved, pasted, closeness
        self._kinds, self._matches, self._merits = kinds, matches, merits
        self._columns = plan.context.reader.columns
        self._latitude = Latitude.of(plan.context, resolved, pasted)
        self._places = np.full(len(self._columns), -1, np.int32)
        """Where each row is among the matches."""
        self._places[matches] = np.arange(len(matches), dtype=np.int32)
        self._scores: Scores | None = None
        self.is_widened = False
        """Whether close matches were sought, so that the model has a say."""

        self._quoting: Integers = np.zeros(0, np.int64)
        if self._may_be_close or not resolved.query.negates:
            self._quoting = self._listable(close.quoting(plan.context, pasted, matches))
        head = self._best_matches(FIRST)
        is_settled = len(head) and kinds.are_titled(self._merits_of(head)).all()
        if len(self._quoting) or (resolved.words + self._latitude.loose and not is_settled):
            head = self._scored()
        self._head = self._with_originals(head.tolist())
        self.close = [row for row in self._head if self._places[row] < 0]

    def page(self, wanted: range) -> list[int]:
        found = self._head[wanted.start : wanted.stop]
        if wanted.stop > len(self._head):
            merits, places = self._merits.copy(), self._places.take(self._head)
            merits[places[places >= 0]] = np.inf
            start, stop = max(wanted.start, len(self._head)), wanted.stop
            rest = range(start - len(self.close), stop - len(self.close))
            found += self._in_order(self._matches, merits, rest).tolist()
        return found

    def lacked(self, rows: Container[int]) -> dict[int, list[str]]:
        """The words that each of the close ones among these lacks."""
        close = np.array([row for row in self.close if row in rows], int)
        return self._latitude.lacked(self._plan(), close) if len(close) else {}

    def reason(self, row: int) -> Reason:
        place, scores = self._places.item(row), self._scores
        merit = int(self._merits[place]) if place >= 0 else 0
        is_titled = place >= 0 and bool(self._kinds.are_titled(self._merits[place : place + 1])[0])
        parts = {}
        if scores and row in scores.rows and not is_titled:
            parts = {
                n: each.item(scores.rows.searchsorted(row)) for n, each in scores.parts.items()
            }
        return Reason(
            is_named=merit >= NAMED,
            is_quoting=row in self._quoting,
            branches=merit % PASTED // BRANCH,
            is_as_typed=merit % BRANCH >= 2 * SPELLING,
            is_titled=is_titled and bool(self._resolved.words),
            is_original=row in self._originals.values(),
            parts=parts,
        )

    @property
    def _may_be_close(self) -> bool:
        return self._closeness is not Closeness.NONE

    def _scored(self) -> Integers:
        """Among equal merits the shorter rows are scored, and they lead the rest of the list."""
        is_titled = self._kinds.are_titled(self._merits)
        brevity = 1 / candidates.wordiness(self._columns[LENGTHS].take(self._matches))
        self._merits = self._merits + np.where(is_titled, 0, brevity / 2)
        rows = distinct(np.append(self._best_matches(SCORED), self._quoting[:FIRST]))

        is_code, is_short = self._pasted.is_code, self._kinds.is_short
        texts = self._latitude.texts if is_code else self._resolved.texts
        words = keywords.of(texts, self._corrections)
        words = keywords.weighed(self._context, words, lenient=is_code)
        self.is_widened = self._may_be_close and self._latitude.is_description
        if len(rows) and (is_short or not self.is_widened):
            self._scores = Scores(self._context, words, rows, is_code=is_code)
            if self._kinds.is_one_word or is_titled.any() or self._scores.words.max() >= GOOD:
                self.is_widened = False
        if self.is_widened:
            rows = self._widen(words, rows)
        if not (self._scores and len(rows)):
            return rows

        scores = self._scores.total.take(self._scores.rows.searchsorted(rows))
        merits, is_exact = self._merits_of(rows), self._places.take(rows) >= 0
        tiers = merits - merits % SPELLING
        # A close match competes with the last tier of the matches.
        tiers[~is_exact] = (tiers[is_exact] % NAMED).min() if is_exact.any() else 0
        scores = np.where(self._kinds.are_titled(merits) & is_exact, merits, tiers + scores)
        scores += PASTED * np.isin(rows, self._quoting)
        return self._in_order(rows, scores, range(len(rows)))

    def _widen(self, words: list[keywords.Keyword], rows: Integers) -> Integers:
        """These rows and the close ones, with `_scores` for them all."""
        is_code, question = self._pasted.is_code, None
        if self._closeness is Closeness.BY_MEANING:
            sentence = self._pasted.text if is_code else self._latitude.sentence
            question = Question(self._context.reader.keys, sentence)
        found = candidates.by_words(self._plan(), words, self._latitude.binding, is_code=is_code)
        found = found.with_rows(rows).with_meaning(question)
        if not len(found.rows):
            return rows
        self._scores = scores = Scores(self._context, words, found.rows, is_code=is_code)
        if found.likeness is not None:
            scores.add_meaning(found.likeness)
        is_close = close.are_close(scores, found.likeness)
        if is_code:
            scores.add_sequence(self._pasted.words)
            is_close |= scores.parts["sequence"] >= close.LEAST_SEQUENCE
        else:
            scores.add_votes()
        return found.rows[is_close | np.isin(found.rows, rows)]

    def _with_originals(self, head: list[int]) -> list[int]:
        self._originals = originals.of(self._context, head[:FIRST]) if self._resolved.words else {}
        if self._originals and self._may_be_close and self._latitude.loose:
            with matching(self._plan(), self._latitude.binding) as allowed:
                head = originals.beside(head, self._originals, allowed)
        else:
            head = originals.beside(head, self._originals, self._matches)
        return head[:FIRST] + [row for row in head[FIRST:] if self._places[row] >= 0]

    def _listable(self, rows: Integers) -> Integers:
        return rows if self._may_be_close else rows[self._places.take(rows) >= 0]

    def _merits_of(self, rows: Integers) -> Floats:
        places = self._places.take(rows)
        return np.append(self._merits, 0).take(places)

    def _best_matches(self, most: int) -> Integers:
        return self._in_order(self._matches, self._merits, range(most))

    def _in_order(self, rows: Integers, scores: Floats, wanted: range) -> Integers:
        with self._context.reader.lock:
            return ordering.page(self._context.index, self._columns, rows, scores, (), wanted)

    def _plan(self) -> Plan:
        return Plan(self._context, self._corrections)

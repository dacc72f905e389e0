"""The head of a list: the best matches in the scorer's order, with any close ones among them."""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np

from search.arrays import Floats, Integers, Mask, distinct
from search.matching import ordering
from search.matching.matches import matching
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.meaning.likeness import Question
from search.query.pasting import Pasted
from search.ranking import candidates, close, keywords, originals
from search.ranking.close import Latitude
from search.ranking.keywords import Keyword
from search.ranking.merits import BRANCH, NAMED, PASTED, SPELLING, Matches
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
        matches: Matches,
        closeness: Closeness,
    ) -> None:
        self._context, self._corrections = plan.context, plan.corrections
        self._resolved, self._pasted, self._matches = resolved, pasted, matches
        self._closeness, self._may_be_close = closeness, closeness is not Closeness.NONE
        self._latitude = Latitude.of(plan.context, resolved, pasted)
        self._scores: Scores | None = None
        self.is_widened = False
        """Whether close matches were sought, so that the model has a say."""

        self._quoting = self._find_quoting()
        head = self._unscored_head()
        self._is_scored = head is None
        if head is None:
            head = self._by_score(self._score())
        self._originals = originals.of(plan.context, head[:FIRST]) if resolved.words else {}
        self._head = head = originals.beside(head, self._originals, self._listable)
        self.close = head[:0]
        if self._is_scored or self._originals:
            is_exact = matches.have(head)
            self._head = head[is_exact | (np.arange(len(head)) < FIRST)]
            self.close = head[:FIRST][~is_exact[:FIRST]]

    def page(self, wanted: range) -> Integers:
        head, rows = self._head, self._matches.rows
        found = head[wanted.start : wanted.stop]
        if wanted.stop <= len(head):
            return found
        merits = self._with_brevity(rows, self._matches.merits).copy()
        merits[rows.searchsorted(head[self._matches.have(head)])] = np.inf
        rest = range(max(wanted.start, len(head)) - len(self.close), wanted.stop - len(self.close))
        return np.append(found, self._in_order(rows, merits, rest))

    def lacked(self, rows: Integers) -> dict[int, list[str]]:
        """The words that each of the close ones among these lacks."""
        close = rows[~self._matches.have(rows)] if len(self.close) else self.close
        return self._latitude.lacked(self._plan(), close) if len(close) else {}

    def reasons(self, rows: Integers) -> Iterator[Reason]:
        merits = self._matches.merits_of(rows)
        titled = self._matches.are_titled(merits).tolist()
        for row, merit, is_titled in zip(rows.tolist(), map(int, merits), titled, strict=True):
            yield Reason(
                is_named=merit >= NAMED,
                is_quoting=row in self._quoting,
                branches=merit % PASTED // BRANCH,
                is_as_typed=merit % BRANCH >= 2 * SPELLING,
                is_titled=is_titled,
                parts=self._scores.parts_of(row) if self._scores and not is_titled else {},
                is_original=row in self._originals.values(),
            )

    def _unscored_head(self) -> Integers | None:
        """Merit is enough without words, or if a short query's best all have them in the title."""
        matches, has_words = self._matches, self._resolved.words or self._latitude.loose
        if len(self._quoting) or (has_words and not (matches.is_short and len(matches.rows))):
            return None
        rows, merits = matches.contenders(FIRST)
        head = self._in_order(rows, merits, range(FIRST))
        is_settled = matches.are_titled(merits.take(rows.searchsorted(head))).all()
        return head if is_settled or not has_words else None

    def _find_quoting(self) -> Integers:
        if not self._may_be_close and self._resolved.query.negates:
            return self._matches.rows[:0]
        rows = close.quoting(self._context, self._pasted, self._matches.rows)
        return rows if self._may_be_close else rows[self._matches.have(rows)]

    def _score(self) -> Integers:
        """The rows for the head."""
        matches, is_code = self._matches, self._pasted.is_code
        rows, merits = matches.contenders(SCORED)
        best = self._in_order(rows, self._with_brevity(rows, merits), range(SCORED))
        rows = distinct(np.append(best, self._quoting[:FIRST]))

        texts = self._latitude.texts if is_code else self._resolved.texts
        words = keywords.of(texts, self._corrections)
        words = keywords.weighed(self._context, words, lenient=is_code)
        self.is_widened = self._may_be_close and self._latitude.is_description
        if len(rows) and (matches.is_short or not self.is_widened):
            self._scores = Scores(self._context, words, rows, is_code=is_code)
            self.is_widened = self.is_widened and not (
                matches.keywords == 1
                or self._scores.words.max() >= GOOD
                or matches.are_titled(matches.merits).any()
            )
        return self._widen(words, rows) if self.is_widened else rows

    def _widen(self, words: list[Keyword], rows: Integers) -> Integers:
        """These rows and the close ones."""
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
        if is_code:
            scores.add_sequence(self._pasted.words)
        else:
            scores.add_votes()
        return found.rows[close.are_close(scores, found.likeness) | np.isin(found.rows, rows)]

    def _by_score(self, rows: Integers) -> Integers:
        """Within each tier of merit. A close match competes with the last tier."""
        if not self._scores:
            return rows
        merits, is_exact = self._matches.merits_of(rows), self._matches.have(rows)
        tiers = merits - merits % SPELLING
        tiers[~is_exact] = min(tiers[is_exact] % NAMED, default=0)
        scores = tiers + self._scores.total.take(self._scores.rows.searchsorted(rows))
        scores = np.where(self._matches.are_titled(merits), merits, scores)
        scores += PASTED * np.isin(rows, self._quoting)
        return self._in_order(rows, scores, range(len(rows)))

    def _listable(self, rows: Integers) -> Mask:
        if not (self._may_be_close and self._latitude.loose):
            return self._matches.have(rows)
        with matching(self._plan(), self._latitude.binding) as allowed:
            return np.isin(rows, allowed)

    def _with_brevity(self, rows: Integers, merits: Floats) -> Floats:
        """Among equal merits, the shorter ones are worth scoring."""
        if not self._is_scored:
            return merits
        brevity = 1 / candidates.wordiness(self._context.reader.columns[LENGTHS].take(rows))
        return merits + ~self._matches.are_titled(merits) * brevity / 2

    def _in_order(self, rows: Integers, scores: Floats, wanted: range) -> Integers:
        index, reader = self._context.index, self._context.reader
        with reader.lock:
            return ordering.page(index, reader.columns, rows, scores, (), wanted)

    def _plan(self) -> Plan:
        return Plan(self._context, self._corrections)

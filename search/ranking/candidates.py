"""The rows worth scoring when not every word is needed: by Redis's sets, and by the model."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers, Mask, distinct
from search.matching import ordering
from search.matching.plan import Plan
from search.meaning.likeness import Question
from search.query.tree import Node
from search.ranking import scorer
from search.ranking.keywords import Keyword
from search.store.columns import LENGTHS
from search.store.sets import union

BY_WORDS = 80
CONTENDERS = 4_000
UNITS = 1_000
"""Whole numbers add up faster."""
IN_TITLE = 0.5
"""What a word adds in the title, to the 1 that it gives anywhere."""
MOST_IN_TITLE = 12
LENGTH_POWER = 0.2
"""A longer text has more words by chance."""
CODE_LENGTH_POWER = 0.02
"""But traces are often in long logs."""


class Candidates(NamedTuple):
    rows: Integers
    """Ascending."""
    allowed: Mask
    likeness: Floats | None = None
    """Of each one's meaning, where the model has said."""

    def with_rows(self, more: Integers) -> "Candidates":
        return self._replace(rows=distinct(np.append(self.rows, more)))

    def with_meaning(self, question: Question | None) -> "Candidates":
        if found := question and question.ask(self.rows, self.allowed):
            return Candidates(found[0], self.allowed, found[1])
        return self


def by_words(
    plan: Plan,
    keywords: Sequence[Keyword],
    binding: Sequence[Node] = (),
    when: datetime | None = None,
    most: int = BY_WORDS,
    is_code: bool = False,
) -> Candidates:
    """The visible rows that satisfy the binding clauses, and have most of the keywords' weight."""
    context, columns = plan.context, plan.context.reader.columns
    titled = [] if is_code else keywords[:MOST_IN_TITLE]
    plan.request.sets = [plan.among_visible(plan.sets_of(binding))]
    plan.request.ranks = [
        *(union(map(plan.word, (each.word, *each.others))) for each in keywords),
        *(union(map(plan.in_title, (each.word, *each.others))) for each in titled),
    ]
    weights = [each.weight for each in keywords] + [IN_TITLE * each.weight for each in titled]
    with plan.run() as reply:
        rows, allowed = reply.sets[0], np.zeros(len(columns), bool)
        allowed[rows] = True
        sums = reply.ranks(len(weights)).scores([math.ceil(UNITS * weight) for weight in weights])
        # Most rows are out of the race before their length and date are looked at.
        at_least = np.bincount(sums.astype(np.intp))[::-1].cumsum()
        least = len(at_least) - 1 - int(at_least.searchsorted(max(CONTENDERS, most)))
        places = np.flatnonzero(sums >= max(least, 1))
        rows, power = rows.take(places), CODE_LENGTH_POWER if is_code else LENGTH_POWER
        scores = sums.take(places) / UNITS / wordiness(columns[LENGTHS].take(rows), power)
        if when and context.index.origin:
            scores += scorer.closeness(context, context.index.origin, rows, when)
        best = ordering.page(context.index, columns, rows, scores, (), range(most))
    return Candidates(np.sort(best), allowed)


def wordiness(lengths: Integers, power: float = LENGTH_POWER) -> Floats:
    return np.maximum(lengths / scorer.USUAL_TEXT, 1, dtype=np.float32) ** power

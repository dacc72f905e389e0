"""The rows worth scoring when not every word is needed: by Redis's sets, and by the model."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers, Mask, distinct
from search.matching import ordering
from search.matching.plan import Plan
from search.meaning import likeness
from search.query.tree import Node
from search.ranking import scorer
from search.ranking.keywords import Keyword
from search.store.columns import LENGTHS
from search.store.sets import union

BY_WORDS = 150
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

    def with_meaning(self, plan: Plan, title: str, text: str = "") -> "Candidates":
        context = plan.context
        if found := likeness.ask(context.reader.keys, title, text, self.rows, self.allowed):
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
    plan.request.sets = [
        plan.among_visible(plan.sets_of(binding)),
        *(union(map(plan.word, (each.word, *each.others))) for each in keywords),
        *(union(plan.in_title(w) for w in (each.word, *each.others)) for each in titled),
    ]
    with plan.run() as reply:
        allowed, sets = np.zeros(len(columns), bool), iter(reply.sets)
        allowed[next(sets)] = True
        anywhere, in_title = np.zeros((2, len(columns)))
        for shares, some in ((anywhere, keywords), (in_title, titled)):
            for keyword, rows in zip(some, sets, strict=False):
                np.add.at(shares, rows, keyword.weight)
        rows = np.flatnonzero(allowed & (anywhere > 0))
        power = CODE_LENGTH_POWER if is_code else LENGTH_POWER
        scores = anywhere.take(rows) / wordiness(columns[LENGTHS].take(rows), power)
        scores += IN_TITLE * in_title.take(rows)
        if when and context.index.origin:
            scores += scorer.closeness(context, context.index.origin, rows, when)
        best = ordering.page(context.index, columns, rows, scores, (), range(most))
    return Candidates(np.sort(best), allowed)


def wordiness(lengths: Integers, power: float = LENGTH_POWER) -> Floats:
    return np.maximum(lengths / scorer.USUAL_TEXT, 1, dtype=np.float32) ** power

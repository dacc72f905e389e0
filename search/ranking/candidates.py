"""Choose the rows that are worth scoring when a row need not have every word."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.matching import ordering
from search.matching.plan import Plan
from search.query.tree import Node
from search.ranking import scorer
from search.ranking.keywords import Keyword
from search.store.columns import LENGTHS
from search.store.redis.ranks import weigh
from search.store.redis.sets import union

BY_WORDS = 80
SHORTLIST = 4_000
"""Only so many rows have their length and date looked at."""
UNITS = 1_000
"""Whole numbers add up faster."""
IN_TITLE = 0.5
"""What a word adds in the title, to the 1 that it gives anywhere."""
MOST_IN_TITLE = 12
LENGTH_POWER = 0.2
"""A longer text has more words by chance."""


def by_words(
    plan: Plan,
    keywords: Sequence[Keyword],
    required: Sequence[Node] = (),
    when: datetime | None = None,
    most: int = BY_WORDS,
) -> tuple[Integers, Mask]:
    """The rows with most of the keywords' weight, ascending, and all that they were chosen from.

    Those are the visible rows that satisfy the required clauses.
    """
    context, columns = plan.context, plan.context.reader.columns
    titled = keywords[:MOST_IN_TITLE]
    plan.request.sets = [plan.among_visible(plan.sets_of(required))]
    plan.request.ranks = [
        *(union(map(plan.word, each.patterns)) for each in keywords),
        *(union(map(plan.in_title, each.patterns)) for each in titled),
    ]
    weights = [each.weight for each in keywords] + [IN_TITLE * each.weight for each in titled]
    with plan.run() as reply:
        allowed = np.zeros(len(columns), bool)
        allowed[reply.sets[0]] = True
        sums = weigh(reply.sets[0], reply.ranks, [math.ceil(UNITS * each) for each in weights])
        places = _highest(sums, max(SHORTLIST, most))
        rows = reply.sets[0].take(places)
        lengths = np.maximum(columns[LENGTHS].take(rows) / scorer.USUAL_TEXT, 1)
        scores = sums.take(places) / UNITS / lengths**LENGTH_POWER
        if when:
            scores -= scorer.time_penalty(context, rows, when)
        best = ordering.page(context.index, columns, rows, scores, (), range(most))
    return np.sort(best), allowed


def _highest(sums: Floats, most: int) -> Integers:
    """The places of the highest so many whole numbers, with all ties, but of no zeros."""
    at_least = np.bincount(sums.astype(np.intp))[::-1].cumsum()
    lowest = len(at_least) - 1 - int(at_least.searchsorted(most))
    return np.flatnonzero(sums >= max(lowest, 1))

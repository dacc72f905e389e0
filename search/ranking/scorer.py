"""Score matches by the sets that they are in. Each weight outweighs all those below it."""

import math
from collections.abc import Iterator
from functools import lru_cache

from search.indexing.documents import route
from search.matching.frequencies import Frequencies
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.matching.words import any_form, set_of
from search.query.tree import And, Node, Or, selection
from search.schema import Index, paths
from search.store.layout import Layout
from search.store.sets import Set, union
from search.text.patterns import Pattern

NAMED = 1 << 40
BRANCH = 1 << 30
UNCORRECTED = 1 << 22
# These three are multiplied by how rare the word is.
IN_TITLE = 4
EXACT = 2
EXACT_IN_TITLE = 1
SEQUENCE_RARITY = 48
"""Phrases and tokens of several words are not counted. They are taken to be one row in 64."""


class Scorer:
    def __init__(self, plan: Plan, resolved: ResolvedQuery, frequencies: Frequencies) -> None:
        self._frequencies = frequencies
        ranks, layout = plan.request.ranks, plan.context.reader.layout
        branches = [each for c in resolved.clauses for each in _branches(plan.context.index, c)]
        corrected = [plan.word(word) for word in plan.corrections]
        ranks += [*map(plan.set_of, resolved.named + branches), *corrected]
        self._fixed = [NAMED] * len(resolved.named) + [BRANCH] * len(branches)
        self._fixed += [UNCORRECTED] * len(corrected)
        for word in frequencies.words:
            ranks += _merits(layout, word, *plan.corrections.get(word, ()))

    def weights(self) -> list[int]:
        """One for each of the plan's ranks."""
        weights, total = [*self._fixed], self._frequencies.total
        for word in self._frequencies.words:
            if (rows := self._frequencies.rows(word)) is None:
                weights.append(IN_TITLE * SEQUENCE_RARITY)
            else:
                rarity = round(8 * math.log2(1 + total / (rows or 1)))
                weights += IN_TITLE * rarity, EXACT * rarity, EXACT_IN_TITLE * rarity
        return weights


@lru_cache(maxsize=1 << 10)
def _merits(layout: Layout, word: Pattern, *corrections: str) -> tuple[Set, ...]:
    """The rows that have it in the title. For a single word: also exactly, and exactly there."""
    forms = [word, *map(any_form, corrections)]
    in_title = union(set_of(layout, form, title=True) for form in forms)
    if len(word.words) > 1:
        return (in_title,)
    exact = Pattern(corrections[:1] or word.words)
    return in_title, set_of(layout, exact), set_of(layout, exact, title=True)


def _branches(index: Index, node: Node) -> Iterator[Node]:
    if isinstance(node, Or) and not _are_exclusive(index, node):
        yield from node.children
    if isinstance(node, And | Or):
        for child in node.children:
            yield from _branches(index, child)


def _are_exclusive(index: Index, node: Or) -> bool:
    """Whether no row can be in two branches, as with `status:new,open`."""
    if picked := selection(node):
        first, *more = paths(index.lookups[picked[0]])
        way = route(index.model, first)
        return not (more or way.to_many or way.json_keys)
    return False

"""A first order of all the matches, by the sets that they are in.

Each weight outweighs all those below it. The scorer then reorders the best few.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.indexing.documents import route
from search.matching.corrections import as_typed
from search.matching.frequencies import Frequencies
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.matching.words import any_form, patterns, set_of
from search.query.tree import And, Node, Or, selection
from search.schema import Index, paths
from search.store.evaluation import Reply
from search.store.ranks import Ranks
from search.store.sets import EMPTY, Set, union
from search.text.patterns import Pattern
from search.text.stop_words import without_stop_words

NAMED = 1 << 44
PASTED = 1 << 43
BRANCH = 1 << 33
SPELLING = 1 << 28
"""Twice for a corrected word as it was typed, once for a correction, and not for other forms."""
TITLED = 1 << 22
"""For each keyword in the title. This and the spelling count only in a short query."""
SHORT = 2
FEW = 100
"""Spare matches that are quicker to rank than to rule out."""
# These three are multiplied by how rare the word is.
IN_TITLE = 4
EXACT = 2
EXACT_IN_TITLE = 1
SEQUENCE_RARITY = 48
"""Phrases and tokens of several words are not counted. They are taken to be one row in 64."""


class Matches:
    """A page needs the merits of only the best few, so the others' are worked out on demand."""

    def __init__(
        self, rows: Integers, ranks: Ranks, weights: list[int], keywords: int, is_short: bool
    ) -> None:
        if not (rows[1:] > rows[:-1]).all():
            rows, ranks = rows.take(order := rows.argsort()), ranks.take(order)
        self.rows = rows
        """Ascending."""
        self._ranks, self._weights = ranks, weights
        self.keywords = keywords
        """How many the query has."""
        self.is_short = is_short

    @cached_property
    def merits(self) -> Floats:
        return self._ranks.scores(self._weights)

    def contenders(self, most: int) -> tuple[Integers, Floats]:
        """Rows and their merits, among which are the best so many, and all that tie with those."""
        if len(self.rows) <= FEW + most:
            return self.rows, self.merits
        if heavy := [n for n, weight in enumerate(self._weights) if weight >= TITLED]:
            places = self._ranks.in_all(heavy).nonzero()[0]
            if len(places) >= most:
                return self.rows.take(places), self._ranks.take(places).scores(self._weights)
        places = np.flatnonzero(self.merits >= np.partition(self.merits, -most)[-most])
        return self.rows.take(places), self.merits.take(places)

    def have(self, rows: Integers) -> Mask:
        return self.rows.searchsorted(rows, "right") > self.rows.searchsorted(rows)

    def merits_of(self, rows: Integers) -> Floats:
        """0 for those that are no matches."""
        merits, have = np.zeros(len(rows)), self.have(rows)
        merits[have] = self._ranks.take(self.rows.searchsorted(rows[have])).scores(self._weights)
        return merits

    def are_titled(self, merits: Floats) -> Mask:
        """Whether each has all of a short query's keywords in its title."""
        return merits.astype(np.int64) % SPELLING >= TITLED * max(self.keywords, 1)


class Merits:
    def __init__(self, plan: Plan, resolved: ResolvedQuery, frequencies: Frequencies) -> None:
        self._plan, self._frequencies = plan, frequencies
        self._words = without_stop_words(frequencies.words)
        self.is_short = len(frequencies.words) <= SHORT
        branches = [each for c in resolved.clauses for each in _branches(plan.context.index, c)]
        ranks = plan.request.ranks
        ranks += map(plan.set_of, resolved.named + branches)
        self._fixed = [NAMED] * len(resolved.named) + [BRANCH] * len(branches)
        for word, meant in plan.corrections.items() if self.is_short else ():
            ranks += plan.word(as_typed(word)), union(plan.word(any_form(w)) for w in meant)
            self._fixed += 2 * SPELLING, SPELLING
        compounds = {patterns(each)[0]: each.compounds for each in resolved.texts if each.compounds}
        for word in self._words:
            ranks += self._ranks(word, compounds.get(word, ()))

    def _weights(self) -> list[int]:
        """One for each of the plan's ranks."""
        weights, total = [*self._fixed], self._frequencies.total
        titled = TITLED * self.is_short
        for word in self._words:
            if word.words[1:]:
                weights += titled + IN_TITLE * SEQUENCE_RARITY, EXACT * SEQUENCE_RARITY
            else:
                rarity = round(8 * math.log2(1 + total / (self._frequencies.rows(word) or 1)))
                weights += titled + IN_TITLE * rarity, EXACT * rarity, EXACT_IN_TITLE * rarity
        return weights

    def of(self, reply: Reply) -> Matches:
        weights = self._weights()
        ranks = reply.ranks(len(weights))
        return Matches(reply.sets[0], ranks, weights, len(self._words), self.is_short)

    def _ranks(self, word: Pattern, compounds: tuple[Pattern, ...]) -> tuple[Set, ...]:
        """The rows that have it in the title, and as typed. For one word, also as typed there."""
        plan, meant = self._plan, self._plan.corrections.get(word, ())
        in_title = union(map(plan.in_title, (word, *map(any_form, meant), *compounds)))
        if word.words[1:]:
            is_varied = word.variants and self.is_short
            return in_title, plan.word(word.spellings[0]) if is_varied else EMPTY
        exact, layout = Pattern(tuple(meant[:1]) or word.words), plan.context.reader.layout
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

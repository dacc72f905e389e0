"""The first phase of ranking: a rough order of all the matches, by the sets that they are in.

A match's *merit* is the sum of those sets' weights. The scorer then reorders the best few.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.indexing.documents import route
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.matching.words import as_typed, set_of
from search.query.tree import And, Node, Or, patterns, selection
from search.schema import Index, paths
from search.store.redis import terms
from search.store.redis.evaluation import Reply
from search.store.redis.ranks import weigh
from search.store.redis.sets import Set, complement, intersection, union
from search.text.folding import HAN, fold
from search.text.patterns import Pattern
from search.text.stems import traditional
from search.text.stop_words import without_stop_words

SHORT_QUERY = 2
"""A query of at most so many words is short."""
MOST_KEYWORDS = 32

# Each weight outweighs all those below it together. IN_TITLE also outweighs any score.
NAMED = 1 << 25
VERBATIM = 1 << 24
BRANCH = 1 << 14
SPELLING = 1 << 11
"""Twice for a corrected word as it was typed, once for a correction, and not for other forms."""
IN_TITLE = 1 << 5
EXACT = 1 << 2
EXACT_IN_TITLE = 1


class Matches(NamedTuple):
    rows: Integers
    """Ascending."""
    merits: Floats
    keywords: int
    """How many the query has."""
    is_short: bool

    def have(self, rows: Integers) -> Mask:
        return self.rows.searchsorted(rows, "right") > self.rows.searchsorted(rows)

    def merits_of(self, rows: Integers) -> Floats:
        """0 for a row that is not a match."""
        merits, have = np.zeros(len(rows)), self.have(rows)
        merits[have] = self.merits.take(self.rows.searchsorted(rows[have]))
        return merits

    def are_titled(self, rows: Integers) -> Mask:
        """Whether each has all of a short query's keywords in its title."""
        in_title = self.merits_of(rows) % SPELLING // IN_TITLE
        return self.is_short & (in_title >= max(self.keywords, 1))


class Merits:
    """Adds the sets that rank to a plan's request, and reads the matches from its reply."""

    def __init__(self, plan: Plan, resolved: ResolvedQuery) -> None:
        self._plan, self._weights = plan, list[int]()
        self._words = without_stop_words(resolved.words[-MOST_KEYWORDS:])
        self._is_short = len(resolved.words) <= SHORT_QUERY
        for node in resolved.named:
            self._add(NAMED, plan.set_of(node))
        for branch in dict.fromkeys(_branches(plan.context.index, resolved.root)):
            self._add(BRANCH, plan.set_of(branch))
        compounds = {patterns(each)[0]: each.compounds for each in resolved.texts if each.compounds}
        for word in self._words:
            spellings = word, *plan.corrections.get(word, ()), *compounds.get(word, ())
            self._add(IN_TITLE, union(map(plan.in_title, spellings)))
        if self._is_short:
            self._prefer_typed_spellings()
            self._prefer_typed_script("".join(each.text for each in resolved.texts))

    def of(self, reply: Reply) -> Matches:
        rows = reply.sets[0]
        merits = weigh(rows, reply.ranks, self._weights)
        return Matches(rows, merits, len(self._words), self._is_short)

    def _prefer_typed_spellings(self) -> None:
        plan, layout = self._plan, self._plan.context.reader.layout
        for word, corrections in plan.corrections.items():
            self._add(2 * SPELLING, plan.word(as_typed(word)))
            self._add(SPELLING, union(map(plan.word, corrections)))
        for word in self._words:
            if len(word.words) == 1:
                exact = Pattern(plan.corrections.get(word, [word])[0].words)
                self._add(EXACT, set_of(layout, exact))
                self._add(EXACT_IN_TITLE, set_of(layout, exact, title=True))
            elif word.variants:
                self._add(EXACT, plan.word(word.spellings[0]))

    def _prefer_typed_script(self, typed: str) -> None:
        """Of Chinese: the rows where the same characters are traditional, and no others."""
        marks = {terms.STEM + traditional(each): fold(each) != each for each in HAN.findall(typed)}
        if sets := [term if is_so else complement(term) for term, is_so in marks.items()]:
            self._add(EXACT, intersection(sets[:MOST_KEYWORDS]))

    def _add(self, weight: int, rows: Set) -> None:
        self._plan.request.ranks.append(rows)
        self._weights.append(weight)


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

"""Score matches by the sets that they are in. Each weight outweighs all those below it."""

import math
from collections.abc import Iterator, Mapping, Sequence

from search.documents import relation_to_many
from search.query.tree import And, Node, Or, selection
from search.results import matching
from search.results.meaning import Meaning
from search.results.plan import Plan
from search.schema import Index, paths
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


class Ranking:
    def __init__(self, plan: Plan, meaning: Meaning, words: Sequence[Pattern]) -> None:
        self._plan = plan
        self._weights: list[tuple[int, Pattern | None]] = []
        for node in meaning.named:
            self._rank(plan.set_of(node), NAMED)
        for clause in meaning.clauses:
            for branch in _branches(plan.view.index, clause):
                self._rank(plan.set_of(branch), BRANCH)
        for word in words:
            self._rank_word(word)

    def weights(self, total: int, rows: Mapping[Pattern, int]) -> list[int]:
        def rarity(word: Pattern) -> int:
            if word not in rows:
                return SEQUENCE_RARITY
            return round(8 * math.log2(1 + total / max(rows[word], 1)))

        return [weight * (rarity(word) if word else 1) for weight, word in self._weights]

    def _rank_word(self, word: Pattern) -> None:
        plan, layout = self._plan, self._plan.view.mirror.layout
        in_title = matching.roughly_in_title(layout, word)
        exact = Pattern(word.words)
        if others := plan.corrections.get(word):
            self._rank(plan.bounds(word).widest, UNCORRECTED)
            corrected = (matching.roughly_in_title(layout, matching.any_form(o)) for o in others)
            in_title, exact = union([in_title, *corrected]), Pattern((others[0],))
        self._rank(in_title, IN_TITLE, word)
        if len(word.words) == 1:
            self._rank(plan.bounds(exact).widest, EXACT, word)
            self._rank(matching.roughly_in_title(layout, exact), EXACT_IN_TITLE, word)

    def _rank(self, members: Set, weight: int, word: Pattern | None = None) -> None:
        self._plan.request.ranks.append(members)
        self._weights.append((weight, word))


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
        return not more and not relation_to_many(index.model, first)
    return False

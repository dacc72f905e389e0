"""Choose corrections for a query's rare words. Only the viewer's own rows are counted."""

from collections.abc import Sequence
from itertools import islice

from search.results import matching
from search.results.plan import Corrections, Plan
from search.results.view import View
from search.store.sets import Set
from search.text import spelling
from search.text.patterns import Pattern

ASKED_AT_ONCE = 10
MOST_ROUNDS = 4


def is_suspect(word: Pattern, rows: int, total: int) -> bool:
    return word.stemmed and spelling.is_suspect(word.words[0], rows, total)


def correct(view: View, word: Pattern, rows: int) -> list[str]:
    """Call it under the mirror's lock."""
    lexicon = view.mirror.lexicon
    distances = spelling.neighbours(lexicon, word.words[0], rows, half_typed=word.prefix)
    waiting = iter(distances)
    counts: dict[str, int] = {}
    # Words that the viewer cannot see must not crowd out those that they can.
    for _ in range(MOST_ROUNDS):
        if not (asked := list(islice(waiting, ASKED_AT_ONCE))):
            break
        plan = Plan(view)
        counts |= zip(asked, plan.counts(exact_set(plan, each) for each in asked), strict=True)
        if sum(map(bool, counts.values())) >= ASKED_AT_ONCE:
            break
    return spelling.best(distances, counts, rows)


def exact_set(plan: Plan, word: str) -> Set:
    return plan.bounds(Pattern((word,))).widest


def all_patterns(words: Sequence[Pattern], corrections: Corrections) -> list[Pattern]:
    return [*words, *(matching.any_form(each) for found in corrections.values() for each in found)]

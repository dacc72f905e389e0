"""Choose corrections for a query's rare words. Only the viewer's own rows are counted."""

from collections.abc import Mapping, Sequence

from search.results import matching
from search.results.plan import Corrections, Plan
from search.results.view import View
from search.store.sets import Set
from search.text import spelling
from search.text.patterns import Pattern

ASKED_IN_EACH_ROUND = (6, 24, 72)
"""One round usually settles it. More are needed when the likeliest words are hidden."""


def as_typed(word: Pattern) -> Pattern:
    """Without its other forms, whose rows say little: `definately` has the stem of `define`."""
    return Pattern(word.words, prefix=word.prefix)


def rows_as_typed(word: Pattern, rows: Mapping[Pattern, int]) -> int:
    """What `is_suspect` and `correct` go by, given the rows of a word and of `as_typed` of it."""
    return rows[as_typed(word)] or min(rows[word], 1)


def is_suspect(word: Pattern, rows: int, total: int) -> bool:
    return word.stemmed and spelling.is_suspect(word.words[0], rows, total)


def correct(view: View, word: Pattern, rows: int, total: int) -> list[str]:
    """Call it under the mirror's lock."""
    typed = spelling.Typed(word.words[0], word.prefix, rows, total)
    speller = spelling.Speller(view.mirror.lexicon, typed)
    for most in ASKED_IN_EACH_ROUND:
        if not (asked := speller.ask(most)):
            break
        plan = Plan(view)
        counts = plan.counts(exact_set(plan, each) for each in asked)
        speller.learn(dict(zip(asked, counts, strict=True)))
    return speller.best()


def exact_set(plan: Plan, word: str) -> Set:
    return plan.bounds(Pattern((word,))).widest


def all_patterns(words: Sequence[Pattern], corrections: Corrections) -> list[Pattern]:
    return [*words, *(matching.any_form(each) for found in corrections.values() for each in found)]

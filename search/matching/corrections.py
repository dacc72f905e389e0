"""Choose corrections for a query's rare words. Only the viewer's own rows are counted."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from more_itertools import iterate

from search.matching.context import Context
from search.matching.plan import Corrections, Plan
from search.matching.words import any_form
from search.store.redis.sets import Set
from search.text import spelling
from search.text.patterns import Pattern

FIRST_ROUND = 6
LARGEST_ROUND = 400
"""Words counted in one request, during which other searches wait for Redis."""


def as_typed(word: Pattern) -> Pattern:
    """Without its other forms, whose rows say little: `definately` has the stem of `define`."""
    return word._replace(stemmed=False)


def rows_as_typed(word: Pattern, rows: Mapping[Pattern, int]) -> int:
    """What `is_suspect` and `correct` go by, given the rows of a word and of `as_typed` of it."""
    return rows[as_typed(word)] or min(rows[word], 1)


def is_suspect(word: Pattern, rows: int, total: int) -> bool:
    return word.stemmed and spelling.is_suspect(word.words[0], rows, total)


def correct(context: Context, word: Pattern, rows: int, total: int) -> list[str]:
    """Call it under the reader's lock."""
    typed = spelling.Typed(word.words[0], word.prefix, rows, total)
    speller = spelling.Speller(context.reader.lexicon, typed)
    for most in round_sizes(FIRST_ROUND):
        if not (asked := speller.ask(most)):
            break
        speller.learn(visible_rows(context, asked))
    return speller.best()


def round_sizes(first: int) -> Iterator[int]:
    """How many words to count in each request. One request usually settles a question.

    More are needed when the likeliest words are hidden, and there is no last one: under any
    limit, enough hidden words would crowd out those that the viewer can see.
    """
    return iterate(lambda size: min(4 * size, LARGEST_ROUND), first)


def visible_rows(context: Context, words: Collection[str]) -> dict[str, int]:
    plan = Plan(context)
    return dict(zip(words, plan.counts(exact_set(plan, word) for word in words), strict=True))


def exact_set(plan: Plan, word: str) -> Set:
    return plan.word(Pattern((word,)))


def all_patterns(words: Sequence[Pattern], corrections: Corrections) -> list[Pattern]:
    return [*words, *(any_form(each) for found in corrections.values() for each in found)]

"""Likely duplicates: rows that share rare words with a text, and date from about the same time.

docs/relevance.md says how the constants were chosen.
"""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np

from search.arrays import Floats, Integers
from search.matching.context import Context
from search.matching.plan import Plan
from search.matching.words import any_form
from search.query.ranges import microseconds
from search.ranking import ordering
from search.store.columns import LENGTHS, Columns
from search.store.feed import Key
from search.text.patterns import Pattern
from search.text.words import chunks, runs, stem, tidy, without_breaks

MOST_READ = 1_000
MOST_RUNS = 6
"""A word with more runs of parts than this is only taken whole."""
MOST_TITLE_WORDS = 24
MOST_TEXT_WORDS = 14
SHORTEST_TEXT_WORD = 5

# What a word's rarity is multiplied by if a row has it in its title, and if it has it anywhere.
OF_TITLE = (1.0, 3.0)
OF_TITLE_AND_TEXT = (2.0, 6.0)
OF_TEXT = (1.0, 1.0)

USUAL_LENGTH = 150
LENGTH_POWER = 0.1
"""A longer text has more words by chance."""
SAME_TIME = 20 * 24 * 3600e6
TIME_POWER = 0.12
"""A row from a year away keeps 70% of its score."""
LATER = 0.94
"""What a row keeps if it came after the text, since originals tend to come first."""
LEAST_KEPT = 1 / 3
"""However long and far away a row is. So most rows are out of the race before that is weighed."""
FINALISTS = 50
VOTERS = 20
SAME_GROUP = 0.3
"""What a row gains if all the voters, who are the best rows, share its value of the guard."""


def find(
    context: Context, title: str, text: str, when: datetime | None, exclude: Any, limit: int
) -> list[Key]:
    worth = _telling_words(title, text)
    if not worth:
        return []
    plan = Plan(context)
    plan.request.counts = [plan.visible]
    plan.request.sets = [
        plan.among_visible([plan.word(word, title=title_only)])
        for title_only in (True, False)
        for word in worth
    ]
    with plan.run() as reply:
        columns, total = context.reader.columns, reply.counts[0]
        title_weights, weights = zip(*worth.values(), strict=True)
        in_title = _shared(reply.sets[: len(worth)], title_weights, total, len(columns))
        anywhere = _shared(reply.sets[len(worth) :], weights, total, len(columns))
        places = max(limit, FINALISTS) + 1
        found = _contenders(in_title + anywhere, places)
        in_title, anywhere = in_title.take(found), anywhere.take(found)
        wordiness = np.maximum(columns[LENGTHS].take(found) / USUAL_LENGTH, 1) ** LENGTH_POWER
        scores = in_title + anywhere / wordiness
        if context.index.origin:
            dates = columns.measure(context.index.origin).take(found)
            scores *= _closeness(dates - microseconds(when or context.now))
        scores = np.fmax(scores, LEAST_KEPT * (in_title + anywhere))
        best = ordering.page(context.index, columns, found, scores, (), range(places))
        best = best[[str(key) != str(exclude) for key in columns.keys(best)]]
        if context.index.guard and len(best):
            agreed = 1 + SAME_GROUP * _votes(columns, context.index.guard, best)
            scores = scores.take(found.searchsorted(best)) * agreed
            best = best.take(np.argsort(-scores, kind="stable"))
        return columns.keys(best[:limit])


def _telling_words(title: str, text: str) -> dict[Pattern, tuple[float, float]]:
    """The title's words and the text's first long ones, each with what it is worth."""
    of_title, of_text = _words(title), _words(text)
    worth = {
        any_form(word): OF_TITLE_AND_TEXT if root in of_text else OF_TITLE
        for root, word in islice(of_title.items(), MOST_TITLE_WORDS)
    }
    others = (
        any_form(word)
        for root, word in of_text.items()
        if root not in of_title and (len(word) >= SHORTEST_TEXT_WORD or not word.isascii())
    )
    return worth | dict.fromkeys(islice(others, MOST_TEXT_WORDS), OF_TEXT)


def _shared(sets: list[Integers], weights: tuple[float, ...], total: int, length: int) -> Floats:
    """For each row, the sum over the sets that it is in of their weight times their rarity."""
    scores = np.zeros(length)
    for rows, weight in zip(sets, weights, strict=True):
        if len(rows):
            np.add.at(scores, rows, weight * math.log(1 + total / len(rows)))
    return scores


def _contenders(scores: Floats, places: int) -> Integers:
    last = max(len(scores) - places, 0)
    return np.flatnonzero(scores > LEAST_KEPT * np.partition(scores, last)[last])


def _closeness(after: Floats) -> Floats:
    return np.where(after > 0, LATER, 1) / (1 + np.abs(after) / SAME_TIME) ** TIME_POWER


def _votes(columns: Columns, field: str, ranked: Integers) -> Floats:
    """For each row, the share of the first few that have its value of this field."""
    lookups, codes = columns.lookups, columns.codes(field).take(ranked)
    values, lengths = lookups.spread(codes)
    votes = lookups.count(codes[:VOTERS]).take(values) / VOTERS
    votes[lookups.order.fields.take(values) != lookups.names.index(field)] = 0
    return np.maximum.reduceat(votes, lengths.cumsum() - lengths)


def _words(text: str) -> dict[str, str]:
    """One word for each stem."""
    return {stem(word): word for word in _words_and_parts(text[:MOST_READ])}


def _words_and_parts(text: str) -> Iterator[str]:
    tidied = b" ".join(map(tidy, chunks(without_breaks(text)))).decode()
    for word in dict.fromkeys(tidied.replace(".", " ").split()):
        spans = runs(word)
        for start, end in spans if len(spans) <= MOST_RUNS else spans[:1]:
            yield word[start:end].lower()

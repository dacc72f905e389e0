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
from search.documents import Key
from search.query.ranges import microseconds
from search.results import matching, ordering
from search.results.plan import Plan
from search.results.view import View
from search.text.patterns import Pattern
from search.text.words import chunks, runs, stem, tidy, without_breaks

MOST_READ = 2_000
MOST_RUNS = 6
"""A word with more runs of parts than this is only taken whole."""
MOST_TITLE_WORDS = 24
FIRST_TEXT_WORDS = 60
RAREST_TEXT_WORDS = 20

# What a word's rarity is multiplied by if a row has it in its title, and if it has it anywhere.
OF_TITLE = (1.0, 3.0)
OF_TITLE_AND_TEXT = (2.0, 6.0)
OF_TEXT = (1.0, 0.75)

USUAL_LENGTH = 1_000
LENGTH_POWER = 0.1
"""A longer text has more words by chance."""
DAY = 24 * 3600e6
SAME_TIME = 20 * DAY
TIME_POWER = 0.12
"""A row from a year away keeps 70% of its score."""


def find(
    view: View, title: str, text: str, when: datetime | None, exclude: Any, limit: int
) -> list[Key]:
    worth = _telling_words(view, title, text, own_rows=int(exclude is not None))
    if not worth:
        return []
    plan = Plan(view)
    plan.request.counts = [plan.visible]
    plan.request.sets = [
        plan.among_visible([plan.bounds(word, title=title_only).widest])
        for title_only in (True, False)
        for word in worth
    ]
    with plan.run() as reply:
        columns, total = view.mirror.columns, reply.counts[0]
        title_weights, weights = zip(*worth.values(), strict=True)
        in_title = _shared(reply.sets[: len(worth)], title_weights, total, len(columns))
        anywhere = _shared(reply.sets[len(worth) :], weights, total, len(columns))
        found = np.flatnonzero(anywhere > 0)
        wordiness = _power(np.maximum(columns.lengths.take(found) / USUAL_LENGTH, 1), LENGTH_POWER)
        scores = in_title.take(found) + anywhere.take(found) / wordiness
        if view.index.origin:
            apart = columns.measure(view.index.origin).take(found) - microseconds(when or view.now)
            scores /= _power(1 + np.fmin(np.abs(apart), 36_500 * DAY) / SAME_TIME, TIME_POWER)
        best = ordering.page(view.index, columns, found, scores, (), range(limit + 1))
        return [key for key in columns.keys(best) if str(key) != str(exclude)][:limit]


def _telling_words(
    view: View, title: str, text: str, own_rows: int
) -> dict[Pattern, tuple[float, float]]:
    """The title's words and the text's rarest, each with what it is worth."""
    of_title, of_text = _words(title), _words(text)
    worth = {
        matching.any_form(word): OF_TITLE_AND_TEXT if root in of_text else OF_TITLE
        for root, word in islice(of_title.items(), MOST_TITLE_WORDS)
    }
    others = (word for root, word in of_text.items() if root not in of_title)
    if words := list(map(matching.any_form, islice(others, FIRST_TEXT_WORDS))):
        plan = Plan(view)
        rows = dict(zip(words, plan.counts(plan.bounds(w).widest for w in words), strict=True))
        shared = sorted((word for word in words if rows[word] > own_rows), key=rows.__getitem__)
        worth |= dict.fromkeys(shared[:RAREST_TEXT_WORDS], OF_TEXT)
    return worth


def _shared(sets: list[Integers], weights: tuple[float, ...], total: int, length: int) -> Floats:
    """For each row, the sum over the sets that it is in of their weight times their rarity."""
    scores = np.zeros(length)
    for rows, weight in zip(sets, weights, strict=True):
        if len(rows):
            np.add.at(scores, rows, weight * math.log(1 + total / len(rows)))
    return scores


def _power(values: Floats, exponent: float) -> Floats:
    return np.exp(np.log(values) * exponent)


def _words(text: str) -> dict[str, str]:
    """One word for each stem."""
    return {stem(word): word for word in _words_and_parts(text[:MOST_READ])}


def _words_and_parts(text: str) -> Iterator[str]:
    tidied = b" ".join(map(tidy, chunks(without_breaks(text)))).decode()
    for word in dict.fromkeys(tidied.replace(".", " ").split()):
        spans = runs(word)
        for start, end in spans if len(spans) <= MOST_RUNS else spans[:1]:
            yield word[start:end].lower()

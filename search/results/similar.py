"""Likely duplicates: rows that share rare words with a text, and date from about the same time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from search.arrays import Floats, Integers
from search.documents import Key
from search.query.ranges import microseconds
from search.results import matching, ordering
from search.results.plan import Plan
from search.results.view import View
from search.text.folding import fold
from search.text.words import chunks, runs, stem, tidy

MOST_TITLE_WORDS = 24
MOST_TEXT_WORDS = 100
RAREST_TEXT_WORDS = 24
MOST_READ = 5_000
COMMON = 4
"""A word in more than one row in this many says nothing."""

# What it is worth to share a word, by where the text has it and where the row has it.
TITLE_IN_TITLE = 1.0
TITLE_ANYWHERE = 0.9
TEXT_ANYWHERE = 0.35
LENGTH_PENALTY = 0.25
TIME_BONUS = 0.8
HALF_TIME = 45 * 24 * 3600e6


def find(
    view: View, title: str, text: str, when: datetime | None, exclude: Any, limit: int
) -> list[Key]:
    titled = list(_words(title).items())[:MOST_TITLE_WORDS]
    others = [each for each in _words(text).items() if each[0] not in dict(titled)]
    words = [matching.any_form(word) for _, word in titled + others[:MOST_TEXT_WORDS]]
    plan = Plan(view)
    total, *rows = plan.counts([plan.visible, *(plan.bounds(word).widest for word in words)])
    useful = [n for n, count in enumerate(rows) if 0 < count <= max(total // COMMON, 50)]
    of_title = [n for n in useful if n < len(titled)]
    of_text = [n for n in useful if n >= len(titled) and rows[n] > (exclude is not None)]
    of_text = sorted(of_text, key=rows.__getitem__)[:RAREST_TEXT_WORDS]
    if not (of_title or of_text):
        return []

    plan = Plan(view)
    sets = [plan.bounds(words[n], title=True).widest for n in of_title]
    sets += [plan.bounds(words[n]).widest for n in of_title + of_text]
    plan.request.sets = [plan.among_visible([each]) for each in sets]
    worth = [TITLE_ANYWHERE] * len(of_title) + [TEXT_ANYWHERE] * len(of_text)
    with plan.run() as reply:
        columns, titles = view.mirror.columns, len(of_title)
        in_title = _shared(reply.sets[:titles], [TITLE_IN_TITLE] * titles, total, len(columns))
        anywhere = _shared(reply.sets[titles:], worth, total, len(columns))
        found = np.flatnonzero(anywhere > 0)
        # A long text has many words by chance.
        wordiness = np.maximum(columns.lengths.take(found) / 1_000, 1) ** LENGTH_PENALTY
        scores = in_title.take(found) + anywhere.take(found) / wordiness
        if view.index.origin:
            apart = columns.measure(view.index.origin).take(found) - microseconds(when or view.now)
            scores *= 1 + np.nan_to_num(TIME_BONUS / np.sqrt(1 + np.abs(apart) / HALF_TIME))
        best = ordering.page(view.index, columns, found, scores, (), range(limit + 1))
        return [key for key in columns.keys(best) if str(key) != str(exclude)][:limit]


def _shared(sets: list[Integers], worth: list[float], total: int, length: int) -> Floats:
    scores = np.zeros(length)
    for rows, weight in zip(sets, worth, strict=True):
        scores[rows] += weight * np.log(1 + total / max(len(rows), 1))
    return scores


def _words(text: str) -> dict[str, str]:
    """One word for each stem."""
    return {stem(word): word for word in _words_and_parts(fold(text[:MOST_READ]))}


def _words_and_parts(text: str) -> Iterator[str]:
    for word in b" ".join(map(tidy, chunks(text))).decode().replace(".", " ").split():
        if word.isprintable():
            spans = runs(word)
            yield from (word[start:end].lower() for start, end in spans[: 1 if spans[6:] else 6])

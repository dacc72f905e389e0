"""Likely duplicates: rows that are like a text, and date from about the same time."""

from datetime import datetime
from itertools import islice
from typing import Any

from search.matching import ordering
from search.matching.context import Context
from search.matching.plan import Plan
from search.matching.words import any_form
from search.meaning.likeness import Question
from search.ranking import candidates, close, keywords, originals
from search.ranking.keywords import Keyword
from search.ranking.scorer import Scores
from search.store.feed import Key
from search.text.prose import prose
from search.text.stop_words import STOP_WORDS
from search.text.words import PART, spellings, stem

MOST_READ = 1_000
MOST_TITLE_WORDS = 20
MOST_TEXT_WORDS = 16
SHORTEST_TEXT_WORD = 4
OF_TEXT = 0.2
REPEATED = 1.4
"""What a word of the text weighs beside one of the title, and one that is in both."""


def find(
    context: Context, title: str, text: str, when: datetime | None, exclude: Any, limit: int
) -> list[Key]:
    columns, when = context.reader.columns, when or context.now
    if not (words := _keywords(title, text)):
        return []
    question = Question(context.reader.keys, title, text)
    plan, weighed = Plan(context), keywords.weighed(context, words, lenient=True)
    found = candidates.by_words(plan, weighed, when=when, most=max(candidates.BY_WORDS, limit + 1))
    found = found.with_meaning(question)
    if not len(found.rows):
        return []
    scores = Scores(context, weighed, found.rows)
    is_like = scores.words > 0
    if found.likeness is not None:
        scores.add_meaning(found.likeness)
        is_like |= found.likeness >= close.LEAST_LIKENESS
    scores.add_time(when)
    scores.add_votes()
    with context.reader.lock:
        rows, total = found.rows[is_like], scores.total[is_like]
        best = ordering.page(context.index, columns, rows, total, (), range(limit + 1))
    best = originals.beside(best, originals.of(context, best), found.allowed.take)
    return [key for key in columns.keys(best) if str(key) != str(exclude)][:limit]


def _keywords(title: str, text: str) -> list[Keyword]:
    """The title's words. Then their parts, and the text's long words, in prose before code."""
    of_title, of_text = _words(title[:MOST_READ]), _words(f"{prose(text)} {text[:MOST_READ]}")
    found = [
        Keyword(any_form(word.lower()), weight=REPEATED if root in of_text else 1)
        for root, word in islice(of_title.items(), MOST_TITLE_WORDS)
    ]
    parts = _words(" ".join(PART.findall(" ".join(of_title.values()))))
    others = (
        Keyword(any_form(word.lower()), weight=OF_TEXT)
        for root, word in (parts | of_text).items()
        if root not in of_title
        and word.isalpha()
        and (len(word) >= SHORTEST_TEXT_WORD or not word.isascii())
    )
    return [*found, *islice(others, MOST_TEXT_WORDS)]


def _words(text: str) -> dict[str, str]:
    """One spelling for each stem."""
    words = spellings(text).replace(".", " ").split()
    return {stem(word.lower()): word for word in words if (word.lower(),) not in STOP_WORDS}

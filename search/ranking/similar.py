"""Likely duplicates and neighbours: rows that are like a text, and from about its time."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from search.arrays import Floats, Integers, Mask
from search.matching import ordering
from search.matching.context import Context
from search.matching.languages import inflect
from search.matching.plan import Plan
from search.matching.words import any_form
from search.meaning.similarity import add_nearest
from search.query.tree import Node
from search.ranking import candidates, close, keywords, originals
from search.ranking.keywords import Keyword
from search.ranking.scorer import Scores
from search.store.redis.feed import Key
from search.text import languages
from search.text.endings import without_grammar
from search.text.languages import Languages
from search.text.prose import prose
from search.text.stems import as_written, foreign_stems, stem
from search.text.stop_words import is_stop_word
from search.text.words import PART, is_alphabetic, spellings, tokens

MOST_READ = 1_000
MOST_TITLE_WORDS = 20
MOST_TEXT_WORDS = 16
SHORTEST_TEXT_WORD = 4
FEW_KEYWORDS = 3
"""A text with so few is like any row that has half of them."""
# A word that is only in the title weighs 1.
IN_TEXT = 0.2
IN_BOTH = 1.4


def find(
    context: Context, title: str, text: str, when: datetime | None, exclude: Any, limit: int
) -> list[Key]:
    columns = context.reader.columns
    if not (words := _keywords(context, title, text)):
        return []
    enough = len(words) / 2 if len(words) <= FEW_KEYWORDS else len(words)
    scores, similarity, allowed = _scored(context, words, (), title, text, when, limit + 1)
    has_enough = (scores.keywords_found >= enough) & ~(similarity < close.UNRELATED)
    rows = scores.rows[has_enough | close.are_close(scores, similarity)]
    best = _best(context, scores, rows, limit + 1)
    best = originals.beside(best, originals.of(context, best), allowed.take)
    return [key for key in columns.keys(best) if str(key) != str(exclude)][:limit]


def neighbours(
    context: Context,
    among: Sequence[Node],
    title: str,
    text: str,
    when: datetime | None,
    limit: int,
) -> dict[Key, float]:
    """With their scores, the best first. They need only be on the same subject."""
    if not (words := _keywords(context, title, text)):
        return {}
    scores, similarity, _ = _scored(context, words, among, title, text, when, limit)
    best = _best(context, scores, scores.rows[~(similarity < close.UNRELATED)], limit)
    return dict(
        zip(context.reader.columns.keys(best), scores.totals_of(best).tolist(), strict=True)
    )


def _scored(
    context: Context,
    words: list[Keyword],
    among: Sequence[Node],
    title: str,
    text: str,
    when: datetime | None,
    fewest: int,
) -> tuple[Scores, Floats, Mask]:
    """The candidates' scores, their similarities in meaning, and the rows that were allowed."""
    plan, when = Plan(context), when or context.now
    words = keywords.weighted(context, words, count_unknown=True)
    rows, allowed = candidates.by_words(plan, words, among, when, max(candidates.BY_WORDS, fewest))
    rows, similarity = add_nearest(context.reader.keys, rows, allowed, title, text)
    scores = Scores(context, words, rows)
    scores.add_meaning(similarity)
    scores.add_time(when)
    return scores, similarity, allowed


def _best(context: Context, scores: Scores, rows: Integers, limit: int) -> Integers:
    columns, totals = context.reader.columns, scores.totals_of(rows)
    with context.reader.lock:
        return ordering.page(context.index, columns, rows, totals, (), range(limit))


def _keywords(context: Context, title: str, text: str) -> list[Keyword]:
    """The title's words. Then the parts of its identifiers, and the text's longer words."""
    title, text = title[:MOST_READ], f"{prose(text)} {text[:MOST_READ]}"
    spoken = languages.of_report(title, text.strip())
    of_title, of_text = _by_stem(title, spoken), _by_stem(text, spoken)
    parts = _by_stem(" ".join(filter(str.isascii, PART.findall(spellings(title)))), spoken)
    first = {word: IN_BOTH if root in of_text else 1 for root, word in of_title.items()}
    others = [
        word
        for root, word in (parts | of_text).items()
        if root not in of_title
        and is_alphabetic(word)
        and (len(word) >= SHORTEST_TEXT_WORD or not word.isascii())
    ]
    weights = [*first.items()][:MOST_TITLE_WORDS]
    weights += ((word, IN_TEXT) for word in others[:MOST_TEXT_WORDS])
    written = as_written(f"{text} {title}") if context.reader.texts.languages else {}
    found = inflect(context, {any_form(word): written.get(word, word) for word, _ in weights})
    return [Keyword(found[any_form(word)], weight=weight) for word, weight in weights]


def _by_stem(text: str, spoken: Languages) -> dict[str, str]:
    """Without stop words."""
    every = chain(*map(without_grammar, tokens(text)))
    words = (word for word in every if not is_stop_word(any_form(word, spoken)))
    return {(*foreign_stems(word, spoken), stem(word))[0]: word for word in words}

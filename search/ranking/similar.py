"""Likely duplicates: rows that are like a text, and date from about the same time."""

from datetime import datetime
from typing import Any

from search.matching import ordering
from search.matching.context import Context
from search.matching.plan import Plan
from search.matching.words import any_form
from search.meaning.similarity import add_nearest
from search.ranking import candidates, close, keywords, originals
from search.ranking.keywords import Keyword
from search.ranking.scorer import Scores
from search.store.redis.feed import Key
from search.text.prose import prose
from search.text.stop_words import STOP_WORDS
from search.text.words import PART, stem, tokens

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
    columns, when = context.reader.columns, when or context.now
    if not (words := _keywords(title[:MOST_READ], f"{prose(text)} {text[:MOST_READ]}")):
        return []
    enough = len(words) / 2 if len(words) <= FEW_KEYWORDS else len(words)
    words = keywords.weighted(context, words, count_unknown=True)
    most = max(candidates.BY_WORDS, limit + 1)
    rows, allowed = candidates.by_words(Plan(context), words, when=when, most=most)
    rows, similarity = add_nearest(context.reader.keys, rows, allowed, title, text)
    scores = Scores(context, words, rows)
    scores.add_meaning(similarity)
    scores.add_time(when)
    has_enough = (scores.keywords_found >= enough) & ~(similarity < close.UNRELATED)
    rows = rows[has_enough | close.are_close(scores, similarity)]
    totals = scores.totals_of(rows)
    with context.reader.lock:
        best = ordering.page(context.index, columns, rows, totals, (), range(limit + 1))
    best = originals.beside(best, originals.of(context, best), allowed.take)
    return [key for key in columns.keys(best) if str(key) != str(exclude)][:limit]


def _keywords(title: str, text: str) -> list[Keyword]:
    """The title's words. Then the parts of its identifiers, and the text's longer words."""
    of_title, of_text = _by_stem(title), _by_stem(text)
    parts = _by_stem(" ".join(PART.findall(title)))
    first = [
        Keyword(any_form(word), weight=IN_BOTH if root in of_text else 1)
        for root, word in of_title.items()
    ]
    others = [
        Keyword(any_form(word), weight=IN_TEXT)
        for root, word in (parts | of_text).items()
        if root not in of_title
        and word.isalpha()
        and (len(word) >= SHORTEST_TEXT_WORD or not word.isascii())
    ]
    return first[:MOST_TITLE_WORDS] + others[:MOST_TEXT_WORDS]


def _by_stem(text: str) -> dict[str, str]:
    words = (word for token in tokens(text) for word in token)
    return {stem(word): word for word in words if (word,) not in STOP_WORDS}

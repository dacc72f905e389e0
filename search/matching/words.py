"""Which of Redis's sets answer a pattern."""

from search.store.redis import terms
from search.store.redis.layout import Layout
from search.store.redis.sets import Set, intersection
from search.text.patterns import Pattern

MOST_WORDS = 24
"""Of a longer phrase or token, only the last so many choose sets."""


def any_form(word: str, languages: tuple[str, ...] = ()) -> Pattern:
    return Pattern((word,), stemmed=True, languages=languages)


def as_typed(word: Pattern) -> Pattern:
    """Without its other forms, whose rows say little: `definately` has the stem of `define`."""
    return word._replace(stemmed=False, stems=(), languages=())


def has_sets(pattern: Pattern, fields: tuple[int, ...]) -> bool:
    """Whether `set_of` is exactly its rows, in these fields or in any. If not, segments say."""
    return terms.decide(pattern) and not any(fields)


def set_of(layout: Layout, pattern: Pattern, *, title: bool = False) -> Set:
    """The rows that have each of its words as typed, in whatever order."""
    if pattern.words[1:]:
        singles = pattern.singles()[-MOST_WORDS:]
        return intersection(set_of(layout, word, title=title) for word in singles)
    wanted = terms.of_word(pattern)
    return layout.set_of(
        [(terms.in_title(term), prefix) for term, prefix in wanted] if title else wanted
    )

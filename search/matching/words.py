"""What a piece of a query's text looks for, and which of Redis's sets answer it."""

from functools import lru_cache
from itertools import chain

from search.query.tree import Match, Text
from search.store import terms
from search.store.layout import Layout
from search.store.sets import Set, intersection
from search.text.patterns import Pattern
from search.text.variants import is_hash
from search.text.words import tokens

MOST_WORDS = 24
"""Of a longer phrase or token, only the last so many choose sets."""


@lru_cache(maxsize=1 << 10)
def patterns(text: Text) -> tuple[Pattern, ...]:
    """What a row needs all of, to match."""
    found = tokens(text.text)
    growing = text.match in (Match.TYPING, Match.PREFIX, Match.QUOTING)
    if text.match in (Match.QUOTED, Match.QUOTING) and found:
        return (Pattern(tuple(chain(*found)), phrase=len(found) > 1, prefix=growing),)
    return tuple(
        Pattern(
            words,
            prefix=(growing and place == len(found)) or is_hash(words[-1]),
            stemmed=len(words) == 1 and not (text.match is Match.PREFIX and place == len(found)),
            variants=text.variants,
        )
        for place, words in enumerate(found, 1)
    )


def any_form(word: str) -> Pattern:
    return Pattern((word,), stemmed=True)


def has_sets(pattern: Pattern, fields: tuple[int, ...]) -> bool:
    """Whether `set_of` is exactly its rows, in these fields or in any. If not, segments say."""
    return terms.decide(pattern) and not any(fields)


@lru_cache(maxsize=1 << 10)
def set_of(layout: Layout, pattern: Pattern, *, title: bool = False) -> Set:
    """The rows that have each of its words as typed, in whatever order."""
    if pattern.words[1:]:
        singles = pattern.singles()[-MOST_WORDS:]
        return intersection(set_of(layout, word, title=title) for word in singles)
    wanted = terms.of_word(pattern)
    return layout.set_of(
        [(terms.in_title(term), prefix) for term, prefix in wanted] if title else wanted
    )

"""Common English words that ranking and highlighting ignore. They still have to match."""

from collections.abc import Iterable

from search.text.patterns import Pattern

_WORDS = """
    a about after all also am an and any are as at be because been before being but by can can't
    cannot cant could did didn't do does doesn't doesnt don't dont for from had has have how i if in
    into is isn't it it's its me my not of on or our should so some than that the their then there
    these they this those to was we were what when where which while why will with won't would you
    your
"""
STOP_WORDS = frozenset(tuple(word.split("'")) for word in _WORDS.split())


def is_stop_word(pattern: Pattern) -> bool:
    """Never a word in quotes or before a star, since that was chosen on purpose."""
    return pattern.words in STOP_WORDS and (pattern.stemmed or len(pattern.words) > 1)


def without_stop_words(patterns: Iterable[Pattern]) -> list[Pattern]:
    """A query of nothing but stop words keeps them all."""
    patterns = list(patterns)
    return [each for each in patterns if not is_stop_word(each)] or patterns

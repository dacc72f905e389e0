"""English words that say nothing of a text's subject. They still have to match."""

from collections.abc import Iterable

from search.text.patterns import Pattern

_WORDS = """
    a about after all also am an and any are as at be because been before being but by can can't
    cannot cant could did didn't do does doesn't doesnt don't dont for from had has have how i if in
    into is isn't it it's its me my not of on or our should so some than that the their then there
    these they this those to was we were what when where which while why will with won't would you
    your
"""
FILLER = frozenset(tuple(word.split("'")) for word in _WORDS.split())


def is_filler(pattern: Pattern) -> bool:
    """A word in quotes or before a star was chosen on purpose."""
    return pattern.words in FILLER and (pattern.stemmed or len(pattern.words) > 1)


def telling(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Those that are no filler, or all if there is nothing else."""
    patterns = list(patterns)
    return [each for each in patterns if not is_filler(each)] or patterns

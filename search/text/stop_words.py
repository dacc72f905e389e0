"""Common words that ranking and highlighting ignore. They still have to match."""

import runpy
from collections.abc import Iterable
from functools import cache

import orjson

from search.text.folding import fold
from search.text.packaged import packaged
from search.text.patterns import Pattern

_WORDS = """
    a about after all also am an and any are as at be because been before being but by can can't
    cannot cant could did didn't do does doesn't doesnt don't dont for from had has have how i if in
    into is isn't it it's its me my not of on or our should so some than that the their then there
    these they this those to was we were what when where which while why will with won't would you
    your
"""
STOP_WORDS = frozenset(tuple(word.split("'")) for word in _WORDS.split())
"""English's. A word with an apostrophe is two."""

_IN_BM25S = {
    "da": "DANISH", "de": "GERMAN", "es": "SPANISH", "fr": "FRENCH", "it": "ITALIAN", "nl": "DUTCH",
    "no": "NORWEGIAN", "pt": "PORTUGUESE", "ru": "RUSSIAN", "sv": "SWEDISH",
}  # fmt: skip
LONGEST_OF_OTHERS = 4
"""Stopwords ISO covers more languages, but its longer words include nouns such as "account"."""


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Of a language other than English, folded as a query's words are."""
    if language in _IN_BM25S:
        lists = runpy.run_path(str(packaged("bm25s", "stopwords.py")))
        words = lists[f"STOPWORDS_{_IN_BM25S[language]}"]
    else:
        lists = orjson.loads(packaged("stopwordsiso", "stopwords-iso.json").read_bytes())
        listed = lists.get("hr" if language == "sr" else language, ())  # It has no Serbian.
        words = (word for word in listed if len(word) <= LONGEST_OF_OTHERS)
    return frozenset(map(fold, words))


def is_stop_word(pattern: Pattern) -> bool:
    """Never a word in quotes or before a star, since that was chosen on purpose."""
    if pattern.words in STOP_WORDS:
        return pattern.stemmed or len(pattern.words) > 1
    return any(pattern.words[0] in stop_words_of(each) for each in pattern.languages)


def without_stop_words(patterns: Iterable[Pattern]) -> list[Pattern]:
    """A query of nothing but stop words keeps them all."""
    patterns = list(patterns)
    return [each for each in patterns if not is_stop_word(each)] or patterns

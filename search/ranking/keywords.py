"""The single words that rows are scored by, each with its share of what was asked."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from search.matching.context import Context
from search.matching.corrections import as_typed
from search.matching.frequencies import rows_having
from search.matching.plan import Corrections
from search.matching.words import any_form, patterns
from search.query.tree import Text
from search.text.patterns import Pattern
from search.text.stop_words import STOP_WORDS, without_stop_words

MOST_COUNTED = 120
MOST_KEPT = 32


class Keyword(NamedTuple):
    word: Pattern
    others: tuple[Pattern, ...] = ()
    """Its corrections, and the words that it is a part of."""
    weight: float = 1


def of(texts: Iterable[Text], corrections: Corrections) -> list[Keyword]:
    found: dict[tuple[str, ...], Keyword] = {}
    asked = {pattern: text.compounds for text in texts for pattern in patterns(text)}
    for pattern in without_stop_words(asked):
        for keyword in _split(pattern, asked[pattern], corrections):
            found.setdefault(keyword.word.words, keyword)
    return list(islice(found.values(), MOST_COUNTED))


def _split(
    pattern: Pattern, compounds: tuple[Pattern, ...], corrections: Corrections
) -> Iterator[Keyword]:
    if meant := corrections.get(pattern):
        yield Keyword(as_typed(pattern), (*map(any_form, meant), *compounds))
    elif not pattern.words[1:]:
        yield Keyword(pattern, compounds)
    else:
        words = pattern.singles()
        joined = tuple(each for each in pattern.variants if not each.words[1:])
        for word in [each for each in words if each.words not in STOP_WORDS] or words:
            yield Keyword(word, joined)


def weighed(context: Context, keywords: list[Keyword], *, lenient: bool = False) -> list[Keyword]:
    """The rarest, with weights that add up to 1 at most.

    A word that the viewer's rows all lack still takes its share, so that nonsense scores little,
    unless this is `lenient`.
    """
    rows, total = rows_having(context, {each.word for each in keywords})
    doubtful = (each for each in keywords if not (each.word.stemmed and rows[each.word]))
    rows |= rows_having(context, {word for each in doubtful for word in each.others})[0]
    known, unknown = [], 0.0
    for each in keywords:
        if size := _size(each, rows):
            known.append(each._replace(weight=each.weight * _rarity(size, total)))
        elif not lenient:
            unknown += each.weight * _rarity(1, total)
    known = sorted(known, key=lambda each: -each.weight)[:MOST_KEPT]
    whole = unknown + sum(each.weight for each in known)
    return [each._replace(weight=each.weight / whole) for each in known]


def _size(keyword: Keyword, rows: Mapping[Pattern, int]) -> int:
    return max(rows.get(word, 0) for word in (keyword.word, *keyword.others))


def _rarity(rows: int, total: int) -> float:
    return math.log(1 + (max(total - rows, 0) + 0.5) / (rows + 0.5))

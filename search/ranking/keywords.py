"""The single words that rows are scored by, each weighted by its rarity."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from search.matching.context import Context
from search.matching.frequencies import rows_having
from search.matching.plan import Corrections
from search.matching.words import as_typed
from search.query.tree import Text, patterns
from search.text.endings import without_grammar
from search.text.patterns import Pattern
from search.text.stop_words import STOP_WORDS, without_stop_words

MOST_COUNTED = 120
MOST_KEPT = 32


class Keyword(NamedTuple):
    word: Pattern
    corrections: tuple[Pattern, ...] = ()
    weight: float = 1

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return self.word, *self.corrections


def of(texts: Iterable[Text], corrections: Corrections) -> list[Keyword]:
    found: dict[tuple[str, ...], Keyword] = {}
    for pattern in without_stop_words(each for text in texts for each in patterns(text)):
        for keyword in _split(pattern, corrections):
            found.setdefault(keyword.word.words, keyword)
    return list(islice(found.values(), MOST_COUNTED))


def _split(pattern: Pattern, corrections: Corrections) -> Iterator[Keyword]:
    if meant := corrections.get(pattern):
        yield Keyword(as_typed(pattern), tuple(meant))
    elif len(pattern.words) == 1:
        yield Keyword(pattern)
    else:
        meaningful = without_grammar(pattern.words)
        words = [each for each in pattern.singles() if each.words[0] in meaningful]
        yield from map(Keyword, [each for each in words if each.words not in STOP_WORDS] or words)


def weighted(context: Context, keywords: list[Keyword], *, count_unknown: bool) -> list[Keyword]:
    """The rarest of those that some visible row has, with weights that add up to 1 at most.

    With `count_unknown`, the others still take their shares, so that nonsense scores little.
    """
    rows, total = rows_having(context, {word for each in keywords for word in each.patterns})
    counts = {each: max(rows[word] for word in each.patterns) for each in keywords}
    known = [each._replace(weight=each.weight * _idf(n, total)) for each, n in counts.items() if n]
    kept = sorted(known, key=lambda each: -each.weight)[:MOST_KEPT]
    unknown = sum(each.weight * _idf(1, total) for each in keywords if not counts[each])
    whole = sum(each.weight for each in kept) + (unknown if count_unknown else 0)
    return [each._replace(weight=each.weight / whole) for each in kept]


def _idf(rows: int, total: int) -> float:
    return math.log(1 + (max(total - rows, 0) + 0.5) / (rows + 0.5))

"""Which words a misspelt one may stand for, by edit distance, sound and frequency."""

import math
from collections.abc import Mapping
from heapq import nsmallest
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, Prefix

from search.text.lexicon import Lexicon, is_spelt, sounds

MOST_CORRECTIONS = 3
SHORTEST = 3
SHORTEST_HALF_TYPED = 4
RARITY = 200
"""A word is suspect if fewer than one row in this many has it,"""
RATIO = 12
"""and then a neighbour has to be this many times as common."""
MOST_WEIGHED = 40
FREQUENCY = 0.11
"""What each doubling of a word's rows is worth, in edits."""
MARGIN = 1.0
"""How many edits worse than the best correction another may be."""


def is_suspect(word: str, rows: int, total: int) -> bool:
    """Whether to look for corrections of a word that so many of all the rows match."""
    return len(word) >= SHORTEST and is_spelt(word) and rows * RARITY <= total


def neighbours(lexicon: Lexicon, word: str, rows: int, *, half_typed: bool) -> dict[str, float]:
    """The words that could correct this one, each with its distance. The likeliest come first."""
    edits = 1 + (len(word) > 4) + (len(word) > 7 and not rows)
    sizes = lexicon.near(word, edits, rows * RATIO)
    close = process.extract(
        word, list(sizes), scorer=OSA.distance, score_cutoff=edits + 1 + (not rows), limit=None
    )
    weighed = nsmallest(MOST_WEIGHED, close, key=lambda each: _cost(each[1], sizes[each[0]]))
    distances = {other: _distance(word, other, count) for other, count, _ in weighed}
    furthest = (1.0 + 0.08 * len(word)) if rows else (0.8 + 0.3 * min(len(word), 9))
    distances = {other: each for other, each in distances.items() if each <= furthest}

    if half_typed and not rows and len(word) >= SHORTEST_HALF_TYPED:
        longer = lexicon.near_start(word, 0)
        sizes |= longer
        for length in (len(word) - 1, len(word), len(word) + 1):
            starts = {other: other[:length] for other in longer}
            found = process.extract(word, starts, scorer=OSA.distance, score_cutoff=1, limit=None)
            for _, _, other in found:
                distances[other] = min(distances.get(other, math.inf), 1.5)

    distances.pop(word, None)
    return dict(sorted(distances.items(), key=lambda each: _cost(each[1], sizes[each[0]])))


def best(distances: Mapping[str, float], counts: Mapping[str, int], rows: int) -> list[str]:
    """The corrections to use, given how many rows each neighbour really has."""
    costs = sorted(
        (_cost(distances[word], count), word)
        for word, count in counts.items()
        if count and count >= rows * RATIO
    )
    return [word for cost, word in costs[:MOST_CORRECTIONS] if cost <= costs[0][0] + MARGIN]


def _cost(distance: float, rows: int) -> float:
    return distance - FREQUENCY * math.log2(rows)


def _distance(typed: str, meant: str, edits: float) -> float:
    """Edits, weighed by the mistakes that people make: they keep the sound and the first letter."""
    alike = not set(sounds(typed)).isdisjoint(sounds(meant))
    return (
        0.45 * edits
        + 0.15 * Indel.distance(typed, meant)
        + 0.25 * OSA.distance(_single(typed), _single(meant))
        + (0.0 if alike else 0.45)
        + (0.0 if Prefix.similarity(typed, meant) else 0.35)
    )


def _single(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))

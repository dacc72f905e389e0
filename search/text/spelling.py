"""Which words a misspelt one may stand for, by edit distance, sound and frequency.

A correction's cost is its distance from the typed word, less a little for each doubling of its
rows. docs/relevance.md says how the constants were chosen.
"""

import math
import re
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, LCSseq

from search.text.lexicon import Lexicon, is_spelt, sounds
from search.text.stems import foreign_stems, stem

MOST_CORRECTIONS = 3
SHORTEST = 3
SHORTEST_HALF_TYPED = 4
LONG = 10
"""Letters beyond this many excuse no further mistakes."""

STRAY = 2
"""The distance added by each typed letter that the meant word lacks."""
UNFINISHED = 2
"""The cost of taking the typed word for only the start of the meant one."""
UNFINISHED_RARITY = 5_000
"""That is only tried with words that one row in this many has."""
FREQUENCY = 0.5
"""The distance that each doubling of a word's rows makes up for."""
MARGIN = 4.0
"""How much more than the best correction another may cost."""

RARITY = 200
"""A word that matches something is suspect only if at most one row in this many has it,"""
RATIO = 5
"""and then a correction has to be this many times as common."""
SHORTEST_TWIN = 8
"""But a word this long that one row has may be a slip for one that sounds just like it."""

_REPEATS = re.compile(r"(.)(?=\1)")


class Typed(NamedTuple):
    word: str
    half_typed: bool
    rows: int
    """That have it as it was typed. At least 1 if it matches anything, as by its stem."""
    total: int
    """All the rows that the viewer can see."""
    languages: tuple[str, ...] = ()

    def stems(self, word: str) -> set[str]:
        """Of any word, in English and in this one's languages."""
        return {stem(word), *foreign_stems(word, self.languages)}

    def fewest_rows(self, *, unfinished: bool) -> int:
        """That a correction must have."""
        if unfinished:
            return max(1, self.rows * RATIO, self.total // UNFINISHED_RARITY)
        return 1 if _may_have_twin(self.word, self.rows) else max(1, self.rows * RATIO)

    def reach(self, rows: Any, *, sounds_alike: bool) -> Any:
        """How far away a correction with so many rows may be. It takes arrays too.

        A longer word is less likely to resemble another by chance. One that matches something may
        well be right, so it also takes a commoner neighbour to make it look wrong.
        """
        length = min(len(self.word), LONG)
        if not self.rows:
            return (1.6 if sounds_alike else 1.2) * length + 2
        is_outnumbered = is_rare(self.rows, self.total) & (rows >= self.rows * RATIO)
        usual = np.where(is_outnumbered, 0.8 * (length + np.log2(rows / self.rows)) - 5, 0)
        is_twin = sounds_alike and _may_have_twin(self.word, self.rows)
        return np.maximum(usual, length / 2 * is_twin)


def is_suspect(word: str, rows: int, total: int) -> bool:
    """Whether to look for corrections of a word that so many of all the rows have."""
    is_doubtful = is_rare(rows, total) or _may_have_twin(word, rows)
    return is_doubtful and len(word) >= SHORTEST and is_spelt(word)


def is_rare(rows: int, total: int) -> bool:
    return rows * RARITY <= total


def _may_have_twin(word: str, rows: int) -> bool:
    return rows == 1 and len(word) >= SHORTEST_TWIN


def distance(typed: str, meant: str) -> int:
    """Edits, weighed by how people err: they keep the sound and the first letter, mistake double
    letters, and drop or swap letters far more often than they add one."""
    by_sound = (OSA.distance(one, other) for one in sounds(typed) for other in sounds(meant))
    return (
        OSA.distance(typed, meant)
        + OSA.distance(_REPEATS.sub("", typed), _REPEATS.sub("", meant))
        + min(by_sound, default=0)
        + STRAY * (len(typed) - LCSseq.similarity(sorted(typed), sorted(meant)))
        + (typed[0] != meant[0])
    )


class _Candidate(NamedTuple):
    least_cost: float
    word: str
    start: str
    """The part of the word that the typed one is taken for."""
    most_rows: int
    is_measured: bool = False
    """Whether `least_cost` has its whole distance, or only the part that is quick to find."""


class Speller:
    """The search for one word's corrections: `ask` for words, then `learn` their rows.

    Candidates wait in order of the least that they can cost, until none could be chosen. So the
    lexicon's sizes, which include hidden rows, change the work and not the answer.
    """

    def __init__(self, lexicon: Lexicon, typed: Typed) -> None:
        self._typed = typed
        self._waiting = sorted(_candidates(lexicon, typed))
        self._asked: list[_Candidate] = []
        self._costs: dict[str, float] = {}

    def ask(self, most: int) -> list[str]:
        """The next words whose rows have to be counted, until there are none."""
        self._asked = []
        limit = min(self._costs.values(), default=math.inf) + MARGIN
        while self._waiting and len(self._asked) < most and self._waiting[0].least_cost <= limit:
            candidate = heappop(self._waiting)
            if candidate.is_measured:
                self._asked.append(candidate)
            elif (cost := self._cost(candidate, candidate.most_rows)) < math.inf:
                heappush(self._waiting, candidate._replace(least_cost=cost, is_measured=True))
        return list(dict.fromkeys(candidate.word for candidate in self._asked))

    def learn(self, rows: Mapping[str, int]) -> None:
        for candidate in self._asked:
            cost = self._cost(candidate, rows[candidate.word])
            if cost < self._costs.get(candidate.word, math.inf):
                self._costs[candidate.word] = cost

    def best(self) -> list[str]:
        """One word for each stem, since a correction matches in every form."""
        ranked = sorted((cost, word) for word, cost in self._costs.items())
        own, chosen = self._typed.stems(self._typed.word), dict[str, set[str]]()
        for cost, word in ranked:
            stems = self._typed.stems(word)
            # Another form of the typed word already matches, and explains it better than the rest.
            if cost > ranked[0][0] + MARGIN or stems & own:
                break
            if all(map(stems.isdisjoint, chosen.values())):
                chosen[word] = stems
        return list(chosen)[:MOST_CORRECTIONS]

    def _cost(self, candidate: _Candidate, rows: int) -> float:
        """Infinite, if the candidate cannot be a correction."""
        typed, start, unfinished = self._typed, candidate.start, candidate.start != candidate.word
        if rows < typed.fewest_rows(unfinished=unfinished):
            return math.inf
        away = distance(typed.word, start)
        alike = not set(sounds(typed.word)).isdisjoint(sounds(start))
        if away > typed.reach(rows, sounds_alike=alike):
            return math.inf
        return away + UNFINISHED * unfinished - FREQUENCY * math.log2(rows)


def _candidates(lexicon: Lexicon, typed: Typed) -> Iterator[_Candidate]:
    word = typed.word
    most_edits = 1 + (len(word) >= 4) + (len(word) >= 8 and not typed.rows)
    found = [lexicon.near(word, most_edits, typed.fewest_rows(unfinished=False))]
    if typed.half_typed and len(word) >= SHORTEST_HALF_TYPED:
        found += lexicon.near_start(word, typed.fewest_rows(unfinished=True))
    for words, compared, most_rows, edits, strays in found:
        # As much of `distance` as can be told for all of them at once.
        least_distance = edits + STRAY * strays
        least_costs = least_distance - FREQUENCY * np.log2(most_rows)
        in_reach = least_distance <= typed.reach(most_rows, sounds_alike=True)
        for place in in_reach.nonzero()[0].tolist():
            other = words[place]
            cost = least_costs.item(place) + (other[0] != word[0])
            yield _Candidate(cost, other, other[:compared], most_rows.item(place))

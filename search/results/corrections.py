"""Choose corrections for a query's rare words. Only the viewer's own rows are counted."""

from collections.abc import Mapping, Sequence
from itertools import islice

from search.results import matching
from search.results.plan import Corrections, Plan
from search.results.view import View
from search.store.sets import Set
from search.text import spelling
from search.text.patterns import Pattern

MOST_WORDS = 32
"""That are counted, to correct and to rank by: the last ones, since those are being typed."""
MOST_CORRECTED = 4
ASKED_AT_ONCE = 10
MOST_ROUNDS = 4


class Frequencies:
    """How many visible rows there are, and how many each word has. It rides on another plan."""

    def __init__(self, plan: Plan, words: Sequence[Pattern]) -> None:
        self.words = words[-MOST_WORDS:]
        self._single = [word for word in self.words if len(word.words) == 1]
        self._start = len(plan.request.counts)
        if self._single:
            sets = (plan.among_visible([plan.bounds(word).widest]) for word in self._single)
            plan.request.counts += [plan.visible, *sets]

    def read(self, counts: Sequence[int]) -> tuple[int, dict[Pattern, int]]:
        total, *each = counts[self._start :] or [0]
        return total, dict(zip(self._single, each, strict=False))


def look_up(view: View, words: Sequence[Pattern]) -> Corrections:
    if not any(word.stemmed for word in words):
        return {}
    plan = Plan(view)
    frequencies = Frequencies(plan, words)
    with plan.run() as reply:
        return choose(view, *frequencies.read(reply.counts))


def choose(view: View, total: int, rows: Mapping[Pattern, int]) -> Corrections:
    """Call it under the mirror's lock."""
    suspects = [w for w in rows if w.stemmed and spelling.is_suspect(w.words[0], rows[w], total)]
    chosen = {}
    for word in sorted(suspects, key=rows.__getitem__)[:MOST_CORRECTED]:
        if found := _correct(view, word, rows[word]):
            chosen[word] = found
    return chosen


def _correct(view: View, word: Pattern, rows: int) -> list[str]:
    lexicon = view.mirror.lexicon
    distances = spelling.neighbours(lexicon, word.words[0], rows, half_typed=word.prefix)
    waiting = iter(distances)
    counts: dict[str, int] = {}
    # Words that the viewer cannot see must not crowd out those that they can.
    for _ in range(MOST_ROUNDS):
        if not (asked := list(islice(waiting, ASKED_AT_ONCE))):
            break
        plan = Plan(view)
        counts |= zip(asked, plan.counts(exact_set(plan, each) for each in asked), strict=True)
        if sum(map(bool, counts.values())) >= ASKED_AT_ONCE:
            break
    return spelling.best(distances, counts, rows)


def exact_set(plan: Plan, word: str) -> Set:
    return plan.bounds(Pattern((word,))).widest


def all_patterns(words: Sequence[Pattern], corrections: Corrections) -> list[Pattern]:
    return [*words, *(matching.any_form(each) for found in corrections.values() for each in found)]

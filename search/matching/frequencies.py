"""How many of the viewer's rows each word has, which decides its weight and its corrections.

Each keystroke repeats the words of the last, so both are remembered until the index next changes.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from search.matching import corrections
from search.matching.context import Context
from search.matching.plan import Corrections, Plan
from search.text.patterns import Pattern

MOST_WORDS = 32
"""That are counted, to correct and to rank by: the last ones, since those are being typed."""
MOST_CORRECTED = 4
MOST_REMEMBERED = 2_000
MOST_REMEMBERED_EXACT = 10_000


@dataclass
class _Known:
    total: int | None = None
    rows: dict[Pattern, int] = field(default_factory=dict)
    exact: dict[str, int] = field(default_factory=dict)
    corrections: dict[Pattern, Sequence[str]] = field(default_factory=dict)


@lru_cache(maxsize=32)
def _known_at(revision: str, rows_seen: Hashable) -> _Known:
    return _Known()


def _known_to(context: Context) -> _Known:
    viewer = context.viewer
    within = None if viewer.within is None else tuple(viewer.within)
    known = _known_at(context.status.revision, (within, viewer.cleared, viewer.also))
    if len(known.rows) > MOST_REMEMBERED or len(known.exact) > MOST_REMEMBERED_EXACT:
        _known_at.cache_clear()
    return known


def exact_rows(context: Context, words: Collection[str]) -> dict[str, int]:
    """How many of the viewer's rows have each word in exactly this form."""
    known = _known_to(context).exact
    if new := [word for word in words if word not in known]:
        known.update(corrections.visible_rows(context, new))
    return {word: known[word] for word in words}


def rows_having(context: Context, words: Collection[Pattern]) -> tuple[dict[Pattern, int], int]:
    """How many of the viewer's rows have each word, and how many rows the viewer has."""
    known = _known_to(context)
    if (new := [word for word in words if word not in known.rows]) or known.total is None:
        plan = Plan(context)
        *counts, known.total = plan.counts([*map(plan.word, new), plan.visible])
        known.rows.update(zip(new, counts, strict=True))
    return {word: known.rows[word] for word in words}, known.total


class Frequencies:
    """Counting rides on another plan, so it costs no round trip of its own."""

    def __init__(self, context: Context, words: Sequence[Pattern]) -> None:
        self._context = context
        self._known = _known_to(context)
        self.words = words[-MOST_WORDS:]
        self._single = [word for word in self.words if len(word.words) == 1]
        self._correctable = self._single if context.viewer.corrects else []
        self._asked: list[Pattern] = []

    def ask(self, plan: Plan) -> bool:
        """Whether there is anything left to count."""
        needed = dict.fromkeys([*map(corrections.as_typed, self._single), *self._single])
        self._asked = [word for word in needed if word not in self._known.rows]
        counts = [plan.among_visible([plan.word(word)]) for word in self._asked]
        plan.request.counts = [*counts, plan.visible] if self._known.total is None else counts
        return bool(counts)

    def read(self, counts: Sequence[int]) -> None:
        if len(counts) > len(self._asked):
            self._known.total = counts[-1]
        self._known.rows.update(zip(self._asked, counts, strict=False))

    def corrections_so_far(self) -> Corrections:
        known = self._known.corrections
        return {word: found for word in self._correctable if (found := known.get(word))}

    def corrections(self) -> Corrections:
        """Call it under the reader's lock, once the counts are read."""
        known, total = self._known.corrections, self._known.total or 0
        rows = {
            w: corrections.rows_as_typed(w, self._known.rows)
            for w in self._correctable
            if w.stemmed
        }
        suspects = [word for word in rows if corrections.is_suspect(word, rows[word], total)]
        suspects = sorted(suspects, key=rows.__getitem__)[:MOST_CORRECTED]
        for word in suspects:
            if word not in known:
                known[word] = corrections.correct(self._context, word, rows[word], total)
        return {word: known[word] for word in suspects if known[word]}


def corrections_for(context: Context, words: Sequence[Pattern]) -> Corrections:
    frequencies, plan = Frequencies(context, words), Plan(context)
    if frequencies.ask(plan):
        with plan.run() as reply:
            frequencies.read(reply.counts)
    with context.reader.lock:
        return frequencies.corrections()

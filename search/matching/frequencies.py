"""How many of the viewer's rows each word has, which decides its weight and its corrections.

Each keystroke repeats the words of the last, so both are remembered until the index next changes.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from search.matching.context import Context
from search.matching.plan import Plan
from search.store.redis.sets import Set, intersection
from search.text.patterns import Pattern

LARGEST_ROUND = 400
"""Words counted in one request, during which other searches wait for Redis."""
MOST_REMEMBERED = 2_000
MOST_REMEMBERED_EXACT = 10_000


@dataclass
class Known:
    total: int | None = None
    rows: dict[Pattern, int] = field(default_factory=dict)
    exact: dict[str, int] = field(default_factory=dict)
    inflected: dict[tuple[Pattern, str, bool], Pattern] = field(default_factory=dict)
    corrections: dict[Pattern, Sequence[Pattern]] = field(default_factory=dict)


@lru_cache(maxsize=32)
def _known_at(revision: str, rows_seen: Hashable) -> Known:
    return Known()


def known_to(context: Context) -> Known:
    viewer = context.viewer
    within = None if viewer.within is None else tuple(viewer.within)
    known = _known_at(context.status.revision, (within, viewer.cleared, viewer.also))
    remembered = max(len(known.rows), len(known.inflected))
    if remembered > MOST_REMEMBERED or len(known.exact) > MOST_REMEMBERED_EXACT:
        _known_at.cache_clear()
    return known


def exact_set(plan: Plan, word: str) -> Set:
    return plan.word(Pattern((word,)))


def visible_rows(context: Context, words: Collection[str], *among: Set) -> dict[str, int]:
    """As `exact_rows`, but within these sets too, and not remembered."""
    plan = Plan(context)
    counts = plan.counts(intersection([exact_set(plan, word), *among]) for word in words)
    return dict(zip(words, counts, strict=True))


def exact_rows(context: Context, words: Collection[str]) -> dict[str, int]:
    """How many of the viewer's rows have each word in exactly this form."""
    known = known_to(context).exact
    if new := [word for word in words if word not in known]:
        known.update(visible_rows(context, new))
    return {word: known[word] for word in words}


def rows_having(context: Context, words: Collection[Pattern]) -> tuple[dict[Pattern, int], int]:
    """How many of the viewer's rows have each word, and how many rows the viewer has."""
    known = known_to(context)
    if (new := [word for word in words if word not in known.rows]) or known.total is None:
        plan = Plan(context)
        *counts, known.total = plan.counts([*map(plan.word, new), plan.visible])
        known.rows.update(zip(new, counts, strict=True))
    return {word: known.rows[word] for word in words}, known.total

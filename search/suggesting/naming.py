"""Which of a lookup's values someone means by a name."""

import re
from collections.abc import Sequence

from search.matching.context import Context
from search.matching.plan import Plan
from search.query.tree import Is
from search.text.folding import fold
from search.text.words import words_of


def value_called(context: Context, field: str, names: Sequence[str], partly: bool) -> str | None:
    """Redis is asked only about values that there are, so most names cost no round trip."""
    lookups = context.reader.columns.lookups
    with context.reader.lock:
        if not context.reader.columns.is_filled(field):
            return None
        whole = [
            n for n in names if lookups.numbers(field, n) or context.index.renames_of(Is(field, n))
        ]
        longer = [
            value
            for name in (names if partly else ())
            for value in lookups.with_words(field, words_of(name))
            if _has_part(value, name)
        ]
    if not (values := [*whole, *sorted(longer)]):
        return None
    plan = Plan(context)
    rows = dict(zip(values, plan.counts(plan.set_of(Is(field, v)) for v in values), strict=True))
    return max(filter(rows.get, values), key=lambda v: (v in whole, rows[v]), default=None)


def _has_part(value: str, name: str) -> bool:
    """`Release 2.0` has the part `2.0`, but `5.2.0` and `2.0.1` have not."""
    part = r"[\W_]*".join(map(re.escape, words_of(name)))
    return bool(re.search(rf"(?<!\d\.){part}(?!\.\d)", fold(value)))

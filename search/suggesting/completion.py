"""What the word under the caret could become: a field, one of its values, or a longer word."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

import regex
from more_itertools import spy

from search.counting import aggregates, facets
from search.errors import QueryError
from search.matching.context import Context
from search.matching.corrections import round_sizes
from search.matching.division import divide
from search.matching.frequencies import exact_rows, exact_set
from search.matching.matches import matching, plan_for
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.query.filters import QUOTES
from search.query.grammar import KEYWORDS, NAME, simplify
from search.query.printer import quote
from search.query.reading import read
from search.query.tree import Node, Or
from search.store.redis.sets import intersection
from search.text.folding import fold

SHORTEST_WORD = 2
CANDIDATES = 12
_FILTER = re.compile(
    rf"""(?<![^\s(])(?P<minus>-?)(?P<name>{NAME}):
    (?:(?:[{QUOTES}][^{QUOTES}]*[{QUOTES}]|[^\s,(){QUOTES}]*),)*
    (?P<value>[{QUOTES}][^{QUOTES}]*|[^\s,(){QUOTES}]*)\Z""",
    re.VERBOSE,
)
_WORD = regex.compile(r"(?<![^\s(])(?P<minus>-?)(?P<value>[^\W\d]+(?:-[^\W\d]*)?)\Z")
_REST_OF_WORD = re.compile(r"[^\s,()]*\s?")
_LOOKED_BACK = 600


class Completion(NamedTuple):
    query: str
    """The whole text, once this is chosen."""
    caret: int
    label: str
    kind: Literal["field", "value", "word"]
    count: int | None = None  # type: ignore[assignment]


class _Option(NamedTuple):
    inserted: str
    label: str
    kind: Literal["field", "value", "word"]
    rows: int | None = None


def complete(context: Context, text: str, caret: int, limit: int) -> list[Completion]:
    before, start = text[:caret], max(caret - _LOOKED_BACK, 0)
    after = _REST_OF_WORD.sub("", text[caret:], count=1)
    found = _FILTER.search(before, start)
    field = found and context.grammar.field_named(found["name"])
    if not field:
        found = _WORD.search(before, start)
    if not found or sum(map(before[: found.start()].count, QUOTES)) % 2:
        return []
    plan, others = _rest(context, f"{before[: found.start()]} {after} ", field or None)
    if field:
        options = _values(plan, others, field, found["value"].lstrip(QUOTES))
    else:
        options = _fields_and_words(plan, others, found["value"])
    kept = before[: found.start("value")]
    return [
        Completion(kept + inserted + after, len(kept + inserted), label, kind, rows)
        for inserted, label, kind, rows in islice(options, limit)
    ]


def _rest(context: Context, text: str, field: str | None) -> tuple[Plan, list[Node]]:
    """What the rest of the query demands. Options are counted within it."""
    with suppress(QueryError):
        query = read(text, context.grammar)
        if "OR" not in text.split() or not isinstance(query.root, Or):
            resolved = ResolvedQuery(context, query)
            others = [clause for name, clause in resolved.selections() if not name or name != field]
            return plan_for(context, resolved), others
    return Plan(context), []


def _values(plan: Plan, others: list[Node], field: str, typed: str) -> Iterator[_Option]:
    context = plan.context
    if choices := context.grammar.choices(field):
        offered = context.grammar.offered(choices) if field in KEYWORDS else choices
        begun = [each for each in offered if simplify(each).startswith(simplify(typed))]
        yield from (_Option(f"{each} ", each, "value") for each in begun)
    elif field in context.grammar.lookups:
        columns, shorthands = context.reader.columns, context.index.lookups[field].shorthands
        begun = [each for each in shorthands if each.startswith(typed.casefold())]
        yield from (_Option(f"{each} ", each, "value") for each in begun)
        with matching(plan, others) as rows:
            counts = facets.tally_filters(context, rows, [field])
            found = facets.containing(columns.lookups, counts, field, typed.lstrip("@"))
        for value, count, _ in found[:CANDIDATES]:
            if value is not None:
                yield _Option(f"{quote(value)} ", value, "value", count)
    elif field in context.grammar.groups:
        with matching(plan, others) as rows:
            division = divide(context, rows, field)
            groups = aggregates.groups(context, rows, division, None)
        for value, count, *_ in sorted(groups, key=lambda each: -each.count):
            if value and typed.casefold() in value.casefold():
                yield _Option(f"{quote(value)} ", value, "value", count)


def _fields_and_words(plan: Plan, others: list[Node], typed: str) -> Iterator[_Option]:
    context, prefix = plan.context, fold(typed).lower()
    if len(prefix) < SHORTEST_WORD:
        return
    for name in (*context.grammar.offered(context.grammar.fields), *KEYWORDS):
        if fold(name).startswith(prefix):
            yield _Option(f"{name}:", f"{name}:", "field")
    words = [] if "-" in prefix else _commonest(context, prefix)
    if words and others:
        within = plan.request.share(plan.among_visible(plan.sets_of(others)))
        plan.request.counts = [intersection([within, exact_set(plan, word)]) for word in words]
        with plan.run() as reply:
            rows = dict(zip(words, reply.counts, strict=True))
    else:
        rows = exact_rows(context, words)
    yield from (_Option(f"{word} ", word, "word") for word in _most(rows))


def _commonest(context: Context, prefix: str) -> list[str]:
    """The words with this start that most of the viewer's rows have. If there are few, all.

    The lexicon's sizes include hidden rows, so they only show when no other word can do better.
    """
    best: dict[str, int] = {}
    with context.reader.lock:
        if context.reader.revision != context.status.revision:
            Plan(context).counts([])  # Any reply brings the newest words with it.
        first, waiting = spy(context.reader.lexicon.starting_with(prefix), CANDIDATES + 1)
        if len(first) <= CANDIDATES:
            return list(dict(first))
        for most in round_sizes(2 * CANDIDATES):
            to_beat = min(best.values()) if len(best) == CANDIDATES else 0
            if not (asked := {word for word, bound in islice(waiting, most) if bound > to_beat}):
                break
            best = _most(best | exact_rows(context, asked))
    return list(best)


def _most(rows: dict[str, int]) -> dict[str, int]:
    ranked = sorted(filter(rows.get, rows), key=lambda word: (-rows[word], word))
    return {word: rows[word] for word in ranked[:CANDIDATES]}

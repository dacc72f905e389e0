"""A keystroke's work: one page of matches, their total and the facets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from search.counting import facets
from search.counting.facets import Facets
from search.matching import corrections
from search.matching.context import Context
from search.matching.frequencies import Frequencies
from search.matching.plan import Corrections, Plan
from search.matching.resolution import ResolvedQuery
from search.query.tree import Node, Query, Text, walk
from search.ranking import ordering
from search.ranking.scorer import Scorer
from search.store.columns import WAITS
from search.store.sets import Set, intersection
from search.text.highlight import Highlighter
from search.text.patterns import Pattern


@dataclass
class Results:
    query: Query
    total: int
    pks: list[Any]
    facets: Facets
    importing: bool
    """Whether an import is under way."""
    waiting: int
    """How many of the viewer's rows have new texts that this query's words were not sought in."""
    _words: list[Pattern] = field(repr=False)
    _corrections: Corrections = field(repr=False)
    seconds: float = 0.0

    @property
    def corrections(self) -> dict[str, list[str]]:
        return {word.words[0]: list(found) for word, found in self._corrections.items()}

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(corrections.all_patterns(self._words, self._corrections))


def find_page(
    context: Context, resolved: ResolvedQuery, wanted: range, fields: Sequence[str], size: int
) -> Results:
    """Most words are spelt right, so the first try assumes that each new one is."""
    query, columns = resolved.query, context.reader.columns
    fields = [each for each in fields if columns.is_filled(each)]
    frequencies = Frequencies(context, resolved.words)
    chosen = frequencies.corrections_so_far()
    while True:
        plan = Plan(context, chosen)
        selected = _ask_for_matches(plan, resolved, fields)
        ranking = Scorer(plan, resolved, frequencies) if wanted and not query.sort else None
        frequencies.ask(plan)
        with plan.run() as reply:
            frequencies.read(reply.counts)
            # Choosing corrections asks Redis again, which can move the columns past this reply.
            chosen = frequencies.corrections()
            if chosen != plan.corrections or context.reader.revision != reply.revision:
                continue
            matches, wider = reply.sets[0], dict(zip(selected, reply.sets[1:], strict=False))
            scores = reply.scores(ranking.weights()) if ranking else None
            page = ordering.page(context.index, columns, matches, scores, query.sort, wanted)
            return Results(
                query,
                len(matches),
                columns.keys(page),
                facets.listed(columns, resolved, fields, matches, wider, size) if fields else {},
                context.importing,
                count_waiting(context, resolved),
                resolved.words,
                chosen,
            )


def count_waiting(context: Context, resolved: ResolvedQuery) -> int:
    """Of the moment that the reader shows. Filters never wait, so it is 0 without words."""
    columns = context.reader.columns
    if not (columns.waiting and any(isinstance(node, Text) for node in walk(resolved.root))):
        return 0
    plan, waiting = Plan(context), columns[WAITS] > 0
    return plan.counts([plan.mask(lambda: waiting)])[0]


def _ask_for_matches(plan: Plan, resolved: ResolvedQuery, fields: Sequence[str]) -> list[str]:
    """Also asks for them without each facet's own selection, and says which facets have one."""
    fixed: list[Node] = []
    selected: dict[str, list[Set]] = {}
    for name, clause in resolved.selections():
        if name and name in fields:
            selected.setdefault(name, []).append(plan.set_of(clause))
        else:
            fixed.append(clause)
    base = plan.request.share(plan.among_visible(plan.sets_of(fixed)))
    for ignored in (None, *selected):
        others = [each for name, sets in selected.items() if name != ignored for each in sets]
        plan.request.sets.append(plan.request.share(intersection([base, *others])))
    return list(selected)

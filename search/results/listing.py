"""A keystroke's work: one page of matches, their total and the facets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from search.query.tree import Node, Query
from search.results import corrections, facets, ordering
from search.results.facets import Facets
from search.results.frequencies import Frequencies
from search.results.meaning import Meaning
from search.results.plan import Corrections, Plan
from search.results.ranking import Ranking
from search.results.view import View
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
    """Whether an import is under way. What it has written so far is not searched yet."""
    _words: list[Pattern] = field(repr=False)
    _corrections: Corrections = field(repr=False)
    seconds: float = 0.0

    @property
    def corrections(self) -> dict[str, list[str]]:
        return {word.words[0]: list(found) for word, found in self._corrections.items()}

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(corrections.all_patterns(self._words, self._corrections))


def find(view: View, meaning: Meaning, wanted: range, fields: Sequence[str], size: int) -> Results:
    """Most words are spelt right, so the first try assumes that each new one is."""
    query, columns = meaning.query, view.mirror.columns
    frequencies = Frequencies(view, meaning.words)
    chosen = frequencies.corrections_so_far()
    while True:
        plan = Plan(view, chosen)
        selected = _ask_for_matches(plan, meaning, fields)
        ranking = Ranking(plan, meaning, frequencies) if wanted and not query.sort else None
        frequencies.ask(plan)
        with plan.run() as reply:
            frequencies.read(reply.counts)
            # Choosing corrections asks Redis again, which can move the columns past this reply.
            chosen = frequencies.corrections()
            if chosen != plan.corrections or view.mirror.stamp != reply.changes.stamp:
                continue
            matches, wider = reply.sets[0], dict(zip(selected, reply.sets[1:], strict=False))
            scores = reply.scores(ranking.weights()) if ranking else None
            page = ordering.page(view.index, columns, matches, scores, query.sort, wanted)
            return Results(
                query,
                len(matches),
                columns.keys(page),
                facets.listed(columns, meaning, fields, matches, wider, size) if fields else {},
                view.importing,
                meaning.words,
                chosen,
            )


def _ask_for_matches(plan: Plan, meaning: Meaning, fields: Sequence[str]) -> list[str]:
    """Also asks for them without each facet's own selection, and says which facets have one."""
    fixed: list[Node] = []
    selected: dict[str, list[Set]] = {}
    for name, clause in meaning.selections():
        if name and name in fields:
            selected.setdefault(name, []).append(plan.set_of(clause))
        else:
            fixed.append(clause)
    base = plan.request.share(plan.among_visible(plan.require(fixed)))
    for ignored in (None, *selected):
        others = [each for name, sets in selected.items() if name != ignored for each in sets]
        plan.request.sets.append(plan.request.share(intersection([base, *others])))
    return list(selected)

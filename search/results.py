"""A keystroke's work: one page of matches, their total and the facets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from search.counting import facets, sections
from search.counting.facets import Facets
from search.counting.sections import Sectioning, Sections
from search.matching import corrections, ordering
from search.matching.context import Context
from search.matching.frequencies import Frequencies
from search.matching.plan import Corrections, Plan
from search.matching.resolution import ResolvedQuery
from search.query.pasting import Pasted
from search.query.tree import Node, Query, Text, walk
from search.ranking.best import Closeness, Ranking
from search.ranking.merits import Merits
from search.ranking.reasons import Reason
from search.store.columns import WAITS
from search.store.redis.sets import Set, intersection
from search.text.highlight import Highlighter
from search.text.stop_words import without_stop_words
from search.text.variants import with_umlauts


@dataclass
class Results:
    query: Query
    total: int
    """Of the exact matches, as the facets are."""
    pks: list[Any]
    facets: Facets
    importing: bool
    """Whether an import is under way."""
    waiting: int
    """How many of the viewer's rows have new texts that this query's words were not sought in."""
    _resolved: ResolvedQuery = field(repr=False)
    _corrections: Corrections = field(repr=False)
    _pasted: Pasted = field(repr=False)
    close_total: int = 0
    """How many close matches the list has, on this page or not."""
    lacks: dict[Any, list[str]] = field(default_factory=dict)
    """For each close match in `pks`, the query's words that it lacks."""
    is_widened: bool = False
    """Whether close matches were sought. If not, meaning makes no difference."""
    _reasons: Iterable[Reason] = field(default=(), repr=False)
    sections: Sections | None = None
    """In place of `pks`, where they were asked for and there is a field to divide by."""
    seconds: float = 0.0

    @property
    def listed(self) -> int:
        """The length of the whole list."""
        return self.total + self.close_total

    @property
    def corrections(self) -> dict[str, list[str]]:
        return {word.words[0]: list(found) for word, found in self._corrections.items()}

    @cached_property
    def reasons(self) -> dict[Any, Reason]:
        """For each of `pks`, unless the query sorts."""
        return dict(zip(self.pks, self._reasons, strict=False))

    @cached_property
    def highlighter(self) -> Highlighter:
        words = without_stop_words(self._resolved.words)
        found = [each for word in words for each in word.spellings]
        found += (each for text in self._resolved.texts for each in text.compounds)
        found += filter(None, map(with_umlauts, words))
        if self._pasted.phrase and self._pasted.has_syntax:
            found.insert(0, self._pasted.phrase)
        return Highlighter(corrections.all_patterns(found, self._corrections))


class Page(NamedTuple):
    """What is asked of a query, besides its total."""

    rows: range
    facets: Sequence[str]
    facet_size: int
    closeness: Closeness
    sectioning: Sectioning | None


def find_page(context: Context, resolved: ResolvedQuery, page: Page) -> Results:
    """Most words are spelt right, so the first try assumes that each new one is."""
    query, columns = resolved.query, context.reader.columns
    fields = [each for each in page.facets if columns.is_filled(each)]
    pasted = Pasted(query.typed, context.grammar)
    frequencies = Frequencies(context, resolved.words)
    chosen = frequencies.corrections_so_far()
    while True:
        plan = Plan(context, chosen)
        selected = _ask_for_matches(plan, resolved, fields)
        merits = (
            Merits(plan, resolved) if (page.rows or page.sectioning) and not query.sort else None
        )
        frequencies.ask(plan)
        with plan.run() as reply:
            frequencies.read(reply.counts)
            # Choosing corrections asks Redis again, which can move the columns past this reply.
            chosen = frequencies.corrections()
            if chosen != plan.corrections or context.reader.revision != reply.revision:
                continue
            matches, wider = reply.sets[0], dict(zip(selected, reply.sets[1:], strict=False))
            counted = (
                facets.listed(context, resolved, fields, matches, wider, page.facet_size)
                if fields
                else {}
            )
            results = Results(
                query=query,
                total=len(matches),
                pks=[],
                facets=counted,
                importing=context.importing,
                waiting=count_waiting(context, resolved),
                _resolved=resolved,
                _corrections=chosen,
                _pasted=pasted,
            )
            is_ranked = bool(plan.request.ranks or pasted.phrase)
            ranked = merits.of(reply) if merits and is_ranked else None
            if page.sectioning and (by := query.group or page.sectioning.by):
                rows, scores = (ranked.rows, ranked.merits) if ranked else (matches, None)
                asked = page.sectioning._replace(by=by)
                found = sections.find(context, rows, scores, query.sort, asked)
                return replace(results, sections=found)
            if ranked:
                break
            sort = ordering.sort_keys(context, query.sort)
            rows = ordering.page(context.index, columns, matches, None, sort, page.rows)
            return replace(results, pks=columns.keys(rows))
    # Without the lock, since this may wait for the model.
    ranking = Ranking(plan, resolved, pasted, ranked, page.closeness)
    rows = ranking.page(page.rows)
    keys = dict(zip(rows.tolist(), columns.keys(rows), strict=True))
    return replace(
        results,
        pks=list(keys.values()),
        close_total=len(ranking.close),
        lacks={keys[row]: words for row, words in ranking.lacked(rows).items()},
        is_widened=ranking.is_widened,
        _reasons=ranking.reasons(rows),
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

"""A keystroke's work: one page of matches, their total and the facets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from search.arrays import Floats, Integers
from search.counting import facets, sections
from search.counting.facets import Facets
from search.counting.sections import Sectioning, Sections
from search.matching import corrections, ordering
from search.matching.context import Context
from search.matching.corrections import Frequencies
from search.matching.plan import Corrections, Plan
from search.matching.resolution import ResolvedQuery
from search.query.tree import Among, Node, Query, Text, walk
from search.ranking.best import Closeness, Ranking, may_add_rows
from search.ranking.merits import Merits
from search.ranking.reasons import Reason
from search.store.columns import WAITS
from search.store.redis.sets import Set, intersection
from search.store.segments.occurrences import forms_found
from search.text.highlight import Highlighter
from search.text.patterns import Pattern
from search.text.stop_words import without_stop_words
from search.text.variants import with_umlauts


@dataclass
class Results:
    query: Query
    total: int
    """Of the exact matches."""
    pks: list[Any]
    facets: Facets
    importing: bool
    """Whether an import is under way."""
    waiting: int
    """How many of the viewer's rows have new texts that this query's words were not sought in."""
    _context: Context = field(repr=False)
    _resolved: ResolvedQuery = field(repr=False)
    _corrections: Corrections = field(repr=False)
    offset: int = 0
    """How many rows of the list come before `pks`."""
    close_total: int = 0
    """How many close matches the list has, on this page or not."""
    lacks: dict[Any, list[str]] = field(default_factory=dict)
    """For each close match in `pks`, the query's words that it lacks."""
    is_widened: bool = False
    """Whether close matches were sought. If not, meaning makes no difference."""
    _reasons: Iterable[Reason] = field(default=(), repr=False)
    _all_pks: Callable[[], list[Any]] = field(default=list, repr=False)
    sections: Sections | None = None
    """In place of `pks`, where they were asked for and there is a field to divide by."""
    seconds: float = 0.0

    @property
    def listed(self) -> int:
        """The length of the whole list."""
        return self.total + self.close_total

    @property
    def as_listed(self) -> Query:
        """A query that matches the whole list, for other questions about it. It has no text."""
        if not self.close_total:
            return self.query
        return self.query.edited(root=Among("the rows listed", frozenset(self._all_pks())))

    @property
    def corrections(self) -> dict[str, list[str]]:
        return {
            word.words[0]: [each.words[0] for each in found]
            for word, found in self._corrections.items()
        }

    @cached_property
    def reasons(self) -> dict[Any, Reason]:
        """For each of `pks`, unless the query sorts."""
        return dict(zip(self.pks, self._reasons, strict=False))

    @property
    def has_words(self) -> bool:
        return bool(self._marked)

    @cached_property
    def highlighter(self) -> Highlighter:
        return self.highlighter_for(self.pks)

    def highlighter_for(self, pks: Sequence[Any]) -> Highlighter:
        """For these rows' texts. Only the index knows which language each word is in."""
        if not (foreign := [each for each in self._marked if each.stems]):
            return Highlighter(self._marked)
        reader, fields = self._context.reader, len(self._context.index.texts)
        with reader.lock:
            rows = np.sort(np.fromiter(reader.columns.numbers(pks).values(), np.intp))
        return Highlighter(self._marked, forms_found(reader.texts, rows, fields, foreign))

    @cached_property
    def _marked(self) -> list[Pattern]:
        words = without_stop_words(self._resolved.words)
        found = [each for word in words for each in word.spellings]
        found += (each for text in self._resolved.texts for each in text.compounds)
        found += filter(None, map(with_umlauts, words))
        if (pasted := self._resolved.pasted).phrase and pasted.has_syntax:
            found.insert(0, pasted.phrase)
        return corrections.all_patterns(found, self._corrections)


class Page(NamedTuple):
    """What is asked of a query, besides its total."""

    rows: range
    facets: Sequence[str]
    facet_size: int
    closeness: Closeness
    sectioning: Sectioning | None
    as_page: bool


def find_page(context: Context, resolved: ResolvedQuery, page: Page) -> Results:
    """Most words are spelt right, so the first try assumes that each new one is."""
    query, pasted, columns = resolved.query, resolved.pasted, context.reader.columns
    by = page.sectioning and (query.group or page.sectioning.by)
    page = page._replace(
        facets=[each for each in page.facets if columns.is_filled(each)],
        sectioning=page.sectioning._replace(by=by) if page.sectioning and by else None,
    )
    frequencies = Frequencies(context, resolved.words)
    chosen = frequencies.corrections_so_far()
    seeks_close = page.closeness is not Closeness.NONE and bool(resolved.words or pasted.phrase)
    is_by_merit = bool(page.rows or page.sectioning) and not query.sort
    while True:
        plan = Plan(context, chosen)
        selected = _ask_for_matches(plan, resolved, page.facets)
        merits = Merits(plan, resolved) if seeks_close or is_by_merit else None
        frequencies.ask(plan)
        with plan.run() as reply:
            frequencies.read(reply.counts)
            # Choosing corrections asks Redis again, which can move the columns past this reply.
            chosen = frequencies.corrections()
            if chosen != plan.corrections or context.reader.revision != reply.revision:
                continue
            matches, wider = reply.sets[0], dict(zip(selected, reply.sets[1:], strict=False))
            results = Results(
                query=query,
                total=len(matches),
                pks=[],
                facets=_count(context, resolved, page, matches, wider),
                importing=context.importing,
                waiting=count_waiting(context, resolved),
                _context=context,
                _resolved=resolved,
                _corrections=chosen,
                offset=page.rows.start,
            )
            may_grow = seeks_close and may_add_rows(resolved, len(matches))
            is_ranked = may_grow or (is_by_merit and bool(plan.request.ranks or pasted.phrase))
            if not (merits and is_ranked):
                return _arranged(context, results, page, matches, None)
            ranked = merits.of(reply)
            if page.sectioning and not may_grow:
                return _arranged(context, results, page, matches, ranked.merits)
        # Without the lock, since this may wait for the model.
        ranking = Ranking(plan, resolved, ranked, page.closeness)
        return _ranked(context, results, page, ranking, wider)


def _ranked(
    context: Context, results: Results, page: Page, ranking: Ranking, wider: dict[str, Integers]
) -> Results:
    """With the ranking's list, which may have close matches, in place of the matches."""
    columns, close = context.reader.columns, ranking.close
    with context.reader.lock:
        if len(close) and page.as_page:
            wider = {name: np.union1d(rows, close) for name, rows in wider.items()}
            results.facets = _count(context, results._resolved, page, ranking.rows, wider)
            start = page.rows.start + len(close) if page.rows.start else 0
            page = page._replace(rows=range(start, page.rows.stop + len(close)))
        if results.query.sort or page.sectioning:
            scores = None if results.query.sort else ranking.scores
            results = _arranged(context, results, page, ranking.rows, scores)
        else:
            rows = ranking.page(page.rows)
            results.pks, results._reasons = columns.keys(rows), ranking.reasons(rows)
    keys = dict(zip(close.tolist(), columns.keys(close), strict=True))
    shown = [row for row, pk in keys.items() if results.sections or pk in results.pks]
    return replace(
        results,
        offset=page.rows.start,
        close_total=len(close),
        lacks={keys[row]: words for row, words in ranking.lacked(shown).items()},
        is_widened=ranking.is_widened,
        _all_pks=lambda: columns.keys(ranking.rows),
    )


def _arranged(
    context: Context, results: Results, page: Page, rows: Integers, scores: Floats | None
) -> Results:
    """With these rows in sections, or with one page of them in the query's order."""
    sort, columns = results.query.sort, context.reader.columns
    if page.sectioning:
        return replace(
            results, sections=sections.find(context, rows, scores, sort, page.sectioning)
        )
    keys = ordering.sort_keys(context, sort)
    found = ordering.page(context.index, columns, rows, scores, keys, page.rows)
    return replace(results, pks=columns.keys(found))


def _count(
    context: Context,
    resolved: ResolvedQuery,
    page: Page,
    rows: Integers,
    wider: dict[str, Integers],
) -> Facets:
    if not page.facets:
        return {}
    return facets.listed(context, resolved, page.facets, rows, wider, page.facet_size)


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

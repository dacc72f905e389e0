"""Every question that can be asked of an index."""

import sys
import time
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from typing import Any, TypeVar

import numpy as np
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from search.counting import aggregates, facets
from search.counting.aggregates import Group
from search.counting.facets import FacetValue
from search.counting.sections import Sectioning
from search.errors import QueryError
from search.matching import explanation
from search.matching.context import Context, Session, Viewer
from search.matching.division import divide
from search.matching.explanation import Step
from search.matching.matches import matching, plan_for, totals
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.query.grammar import Grammar
from search.query.printer import to_text
from search.query.reading import check_cost, read
from search.query.tree import Node, Query
from search.ranking import similar
from search.ranking.best import Closeness
from search.results import Page, Results, count_waiting, find_page
from search.schema import Index
from search.store.redis.sets import intersection
from search.suggesting import advice, completion, naming
from search.suggesting.advice import Relaxation
from search.suggesting.completion import Completion

__all__ = [
    "Completion",
    "FacetValue",
    "Group",
    "Relaxation",
    "Results",
    "Searcher",
    "Sectioning",
    "Step",
]

T = TypeVar("T")
Asked = str | Query | Node


class Searcher:
    """Each method raises QueryError for a wrong query, and Unavailable rather than be wrong."""

    def __init__(
        self,
        index: Index,
        *,
        within: Collection[str] | None = None,
        cleared: Collection[str] = (),
        also: Collection[Any] = (),
        user: Any = None,
        timezone: tzinfo = UTC,
        patient: bool = False,
        corrects: bool = True,
        pinned: bool = False,
    ) -> None:
        if within is not None and not index.guard:
            raise ImproperlyConfigured(f"The index “{index.name}” has no guard to search within.")
        self.index, self.within, self.timezone = index, within, timezone
        self._viewer = Viewer(
            index, within, frozenset(cleared), frozenset(also), user, timezone, patient, corrects
        )
        self._answer = Session(self._viewer, pinned=pinned).answer

    @property
    def grammar(self) -> Grammar:
        """What this viewer's queries may name."""
        return self._viewer.grammar

    def parse(self, query: Asked) -> Query:
        """The query as every other method reads it."""
        if isinstance(query, str):
            return read(query, self.grammar)
        parsed = query if isinstance(query, Query) else Query(query)
        if not parsed.typed:
            check_cost(parsed, self.grammar)
        return parsed

    def to_text(self, query: Query) -> str:
        """Text that `parse` reads as the same query."""
        return to_text(query, self.grammar)

    def search(
        self,
        query: Asked,
        *,
        offset: int = 0,
        limit: int | None = 25,
        facets: Sequence[str] = (),
        facet_size: int = 10,
        close: bool = False,
        meaning: bool = True,
        sections: Sectioning | None = None,
        as_page: bool = False,
    ) -> Results:
        """`close` lists close matches too. With `meaning`, that may wait briefly for the model.

        `as_page` has the facets count them, and makes the first page longer by their number.
        """
        started = time.perf_counter()
        for field in facets:
            _require(field, self.grammar.lookups, "count by")
        wanted = range(offset, sys.maxsize // 2 if limit is None else offset + limit)
        closeness = Closeness.BY_MEANING if meaning else Closeness.BY_WORDS
        closeness = closeness if close else Closeness.NONE
        page = Page(wanted, facets, facet_size, closeness, sections, as_page)
        results = self._ask(query, partial(find_page, page=page))
        results.seconds = time.perf_counter() - started
        return results

    def count(self, query: Asked) -> int:
        return self.counts([query])[0]

    def counts(self, queries: Sequence[Asked]) -> list[int]:
        parsed = list(map(self.parse, queries))
        return self._answer(partial(totals, queries=parsed))

    def waiting(self, query: Asked) -> int:
        """As `Results.waiting`, for the other questions."""

        def count(context: Context, resolved: ResolvedQuery) -> int:
            with Plan(context).run():
                return count_waiting(context, resolved)

        return self._ask(query, count)

    def facet(
        self, query: Asked, field: str, *, containing: str = "", size: int = 20
    ) -> list[FacetValue]:
        """One facet's values that have some text in them."""
        _require(field, self.grammar.lookups, "count by")

        def find(context: Context, resolved: ResolvedQuery) -> list[FacetValue]:
            columns = context.reader.columns
            others = [clause for name, clause in resolved.selections() if name != field]
            with matching(plan_for(context, resolved), others) as rows:
                counts = facets.tally_filters(context, rows, [field])
                found = facets.containing(columns.lookups, counts, field, containing)[:size]
                ticked = [*facets.selected(context, resolved, field, rows, counts)]
            return [
                each._replace(selected=each._replace(selected=True) in ticked) for each in found
            ]

        return self._ask(query, find)

    def count_by(self, query: Asked, fields: Sequence[str]) -> list[dict[str, int]]:
        """For each field, every value that some match has, and how many do."""
        for field in fields:
            _require(field, self.grammar.lookups, "count by")

        def count(context: Context, resolved: ResolvedQuery) -> list[dict[str, int]]:
            columns = context.reader.columns
            with matching(plan_for(context, resolved), resolved.clauses) as rows:
                counts = facets.tally(columns, rows, fields)
                return [facets.by_value(columns.lookups, counts, field) for field in fields]

        return self._ask(query, count)

    def aggregate(self, query: Asked, *, by: str, of: str | None = None) -> list[Group]:
        """The largest first: by sum, then by count."""
        _require(by, self.grammar.groups, "group by")
        if of is not None:
            _require(of, dict.fromkeys((*self.grammar.numbers, *self._measures)), "sum")

        def group(context: Context, resolved: ResolvedQuery) -> list[Group]:
            with matching(plan_for(context, resolved), resolved.clauses) as rows:
                division = divide(context, rows, by)
                return aggregates.groups(context, rows, division, of)

        return sorted(self._ask(query, group), key=lambda each: (-each.sum, -each.count))

    def columns(self, query: Asked, wanted: Sequence[str | Node]) -> list[NDArray[Any]]:
        """For the matches, each number or date that is named, and whether each tree holds.

        A date is in microseconds since 1970, and NaN stands for no value.
        """
        for name in wanted:
            if isinstance(name, str):
                _require(name, self._measures, "read")

        def take(context: Context, resolved: ResolvedQuery) -> list[NDArray[Any]]:
            plan, columns = plan_for(context, resolved), context.reader.columns
            matches = plan.request.share(plan.among_visible(plan.sets_of(resolved.clauses)))
            trees = [each for each in wanted if not isinstance(each, str)]
            plan.request.sets = [matches, *(intersection([matches, plan.set_of(t)]) for t in trees)]
            with plan.run() as reply:
                rows, having = reply.sets[0], dict(zip(trees, reply.sets[1:], strict=True))
                return [
                    columns.measure(each).take(rows)
                    if isinstance(each, str)
                    else np.isin(rows, having[each], kind="table")
                    for each in wanted
                ]

        return self._ask(query, take)

    def by_month(self, query: Asked, field: str) -> list[tuple[date, int]]:
        dates = [name for name in self._measures if name in self.grammar.dates]
        _require(field, dates, "count months by")
        return aggregates.by_month(self.columns(query, [field])[0], self._viewer.timezone)

    def similar(
        self,
        title: str,
        text: str = "",
        when: datetime | None = None,
        exclude: Any = None,
        limit: int = 10,
    ) -> list[Any]:
        """The primary keys of likely duplicates, the likeliest first."""
        return self._answer(
            lambda context: similar.find(context, title, text, when, exclude, limit)
        )

    def neighbours(
        self,
        query: Asked,
        title: str,
        text: str = "",
        when: datetime | None = None,
        limit: int = 20,
    ) -> dict[Any, float]:
        """The matches that are most like a text, by primary key and with their scores."""

        def find(context: Context, resolved: ResolvedQuery) -> dict[Any, float]:
            return similar.neighbours(context, resolved.clauses, title, text, when, limit)

        return self._ask(query, find)

    def complete(self, text: str, caret: int | None = None, limit: int = 8) -> list[Completion]:
        place = len(text) if caret is None else caret
        return self._answer(lambda context: completion.complete(context, text, place, limit))

    def value_called(self, field: str, names: Sequence[str], *, partly: bool = False) -> str | None:
        """Of the values with one of these names, the one that most of the viewer's rows have.

        `partly` also takes a value that has such a name as a part, if none has it whole.
        """
        _require(field, self.grammar.lookups, "look in")
        return self._answer(lambda context: naming.value_called(context, field, names, partly))

    def relax(self, query: Asked) -> list[Relaxation]:
        return self._ask(query, advice.relax)

    def hint(self, query: Asked) -> QueryError | None:
        return self._ask(query, advice.hint)

    def explain(self, query: Asked) -> Step:
        return self._ask(query, explanation.explain)

    @property
    def _measures(self) -> list[str]:
        named = (*self.grammar.numbers, *self.grammar.dates)
        return [name for name in named if name in self.index.measures]

    def _ask(self, query: Asked, question: Callable[[Context, ResolvedQuery], T]) -> T:
        parsed = self.parse(query)

        def ask(context: Context) -> T:
            resolve = partial(ResolvedQuery, context, parsed)
            return question(context, context.remember((parsed, parsed.typed), resolve))

        return self._answer(ask)


def _require(field: str, allowed: Collection[str], use: str) -> None:
    if field not in allowed:
        raise QueryError(f"Cannot {use} “{field}”. Use one of: {', '.join(allowed)}.")

"""Every question that can be asked of an index."""

import sys
import time
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from typing import Any, TypeVar

from search.counting import aggregates, facets
from search.counting.aggregates import Group
from search.counting.facets import FacetValue
from search.errors import QueryError
from search.indexing.status import Status
from search.matching import explanation
from search.matching.context import Context, Viewer, answer
from search.matching.explanation import Step
from search.matching.matches import matching, plan_for, totals
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery, check_cost
from search.query.parser import MOST_CHARACTERS, parse
from search.query.pasting import Pasted
from search.query.tree import Node, Query
from search.ranking import similar
from search.ranking.best import Closeness
from search.results import Page, Results, count_waiting, find_page
from search.schema import Index
from search.suggesting import advice, completion
from search.suggesting.advice import Relaxation
from search.suggesting.completion import Completion

__all__ = ["Completion", "FacetValue", "Group", "Relaxation", "Results", "Searcher", "Step"]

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
        user: Any = None,
        timezone: tzinfo = UTC,
        patient: bool = False,
    ) -> None:
        self.index, self.within = index, within
        if index.runtime_fields:
            Status.of(index)  # So that its queries may name the fields that there are now.
        self._viewer = Viewer(index, within, frozenset(cleared), user, timezone, patient)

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
    ) -> Results:
        """`close` lists close matches too. With `meaning`, that may wait briefly for the model."""
        started = time.perf_counter()
        for field in facets:
            _require(field, self.index.lookups, "count by")
        wanted = range(offset, sys.maxsize if limit is None else offset + limit)
        closeness = Closeness.BY_MEANING if meaning else Closeness.BY_WORDS
        typed = query if isinstance(query, str) else ""
        page = Page(wanted, facets, facet_size, closeness if close else Closeness.NONE, typed)
        results = self._ask(query, partial(find_page, page=page))
        results.seconds = time.perf_counter() - started
        return results

    def count(self, query: Asked) -> int:
        return self.counts([query])[0]

    def counts(self, queries: Sequence[Asked]) -> list[int]:
        parsed = list(map(self._parse, queries))
        return answer(self._viewer, partial(totals, queries=parsed))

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
        _require(field, self.index.lookups, "count by")

        def find(context: Context, resolved: ResolvedQuery) -> list[FacetValue]:
            columns = context.reader.columns
            others = [clause for name, clause in resolved.selections() if name != field]
            with matching(plan_for(context, resolved), others) as rows:
                counts = facets.tally(columns, rows, [field])
                found = facets.containing(columns.lookups, counts, field, containing)[:size]
                ticked = facets.with_selected([], columns.lookups, counts, resolved, field)
            return [
                each._replace(selected=each._replace(selected=True) in ticked) for each in found
            ]

        return self._ask(query, find)

    def aggregate(self, query: Asked, *, by: str, of: str | None = None) -> list[Group]:
        _require(by, self.index.lookups, "group by")
        if of is not None:
            _require(of, self.index.numbers, "sum")

        def group(context: Context, resolved: ResolvedQuery) -> list[Group]:
            with matching(plan_for(context, resolved), resolved.clauses) as rows:
                return aggregates.groups(context.reader.columns, rows, by, of)

        return self._ask(query, group)

    def by_month(self, query: Asked, field: str) -> list[tuple[date, int]]:
        _require(field, self.index.dates, "count months by")

        def group(context: Context, resolved: ResolvedQuery) -> list[tuple[date, int]]:
            with matching(plan_for(context, resolved), resolved.clauses) as rows:
                return aggregates.by_month(
                    context.reader.columns, rows, field, self._viewer.timezone
                )

        return self._ask(query, group)

    def similar(
        self,
        title: str,
        text: str = "",
        when: datetime | None = None,
        exclude: Any = None,
        limit: int = 10,
    ) -> list[Any]:
        """The primary keys of likely duplicates, the likeliest first."""
        return answer(
            self._viewer, lambda context: similar.find(context, title, text, when, exclude, limit)
        )

    def complete(self, text: str, caret: int | None = None, limit: int = 8) -> list[Completion]:
        place = len(text) if caret is None else caret
        return answer(
            self._viewer, lambda context: completion.complete(context, text, place, limit)
        )

    def relax(self, query: Asked) -> list[Relaxation]:
        return self._ask(query, advice.relax)

    def hint(self, query: Asked) -> QueryError | None:
        return self._ask(query, advice.hint)

    def explain(self, query: Asked) -> Step:
        return self._ask(query, explanation.explain)

    def _ask(self, query: Asked, question: Callable[[Context, ResolvedQuery], T]) -> T:
        parsed = self._parse(query)
        return answer(
            self._viewer, lambda context: question(context, ResolvedQuery(context, parsed))
        )

    def _parse(self, query: Asked) -> Query:
        if not isinstance(query, str):
            check_cost(built := query if isinstance(query, Query) else Query(query))
            return built
        try:
            check_cost(parsed := parse(query, self.index.grammar))
        except QueryError:
            if (
                len(query) > MOST_CHARACTERS
                or not (pasted := Pasted(query, self.index.grammar)).is_code
            ):
                raise
            check_cost(parsed := pasted.as_plain_words())
        return parsed


def _require(field: str, allowed: Collection[str], use: str) -> None:
    if field not in allowed:
        raise QueryError(f"Cannot {use} “{field}”. Use one of: {', '.join(allowed)}.")

"""All the rows that a query matches, for questions that are not about their order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from search.arrays import Integers
from search.matching.context import Context
from search.matching.corrections import corrections_for
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.query.tree import Node, Query


def plan_for(context: Context, *queries: ResolvedQuery) -> Plan:
    """An empty plan, with the corrections that searching for each of these would make."""
    found = (corrections_for(context, each.words) for each in queries)
    return Plan(context, {word: others for each in found for word, others in each.items()})


def totals(context: Context, queries: Sequence[Query]) -> list[int]:
    resolved = [ResolvedQuery(context, query) for query in queries]
    plan = plan_for(context, *resolved)
    return plan.counts(plan.set_of(each.root) for each in resolved)


@contextmanager
def matching(plan: Plan, clauses: Sequence[Node]) -> Iterator[Integers]:
    plan.request.sets = [plan.among_visible(plan.sets_of(clauses))]
    with plan.run() as reply:
        yield reply.sets[0]

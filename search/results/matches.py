"""All the rows that a query matches, for questions that are not about their order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from search.arrays import Integers
from search.query.tree import Node
from search.results.frequencies import corrections_for
from search.results.meaning import Meaning
from search.results.plan import Plan
from search.results.view import View


def plan_for(view: View, *meanings: Meaning) -> Plan:
    """An empty plan, with the corrections that searching for each of these would make."""
    found = (corrections_for(view, meaning.words) for meaning in meanings)
    return Plan(view, {word: others for each in found for word, others in each.items()})


@contextmanager
def matching(plan: Plan, clauses: Sequence[Node]) -> Iterator[Integers]:
    plan.request.sets = [plan.among_visible(plan.require(clauses))]
    with plan.run() as reply:
        yield reply.sets[0]

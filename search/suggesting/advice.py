"""What to tell someone whose query finds nothing."""

from typing import NamedTuple

from search.counting import facets
from search.errors import QueryError
from search.matching.context import Context
from search.matching.matches import matching, plan_for
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.query.grammar import nearest
from search.query.printer import describe, to_text
from search.query.tree import NOTHING, Is, Query, all_of, rewrite, walk
from search.store.sets import intersection

MOST_CLAUSES = 16
MOST_OFFERED = 3


class Relaxation(NamedTuple):
    dropped: str
    query: str
    total: int


def relax(context: Context, resolved: ResolvedQuery) -> list[Relaxation]:
    """The clauses without which there would be matches. Those that give the most come first."""
    grammar, typed = context.index.grammar, resolved.query.clauses
    if not 2 <= len(typed) <= MOST_CLAUSES:
        return []
    plan = plan_for(context, resolved)
    sets = [plan.set_of(clause) for clause in resolved.clauses]
    totals = plan.counts(intersection(sets[:n] + sets[n + 1 :]) for n in range(len(sets)))
    found = [
        Relaxation(
            describe(typed[n], grammar),
            to_text(Query(all_of(typed[:n] + typed[n + 1 :]), resolved.query.sort), grammar),
            total,
        )
        for n, total in enumerate(totals)
        if total
    ]
    return sorted(found, key=lambda each: -each.total)[:MOST_OFFERED]


def hint(context: Context, resolved: ResolvedQuery) -> QueryError | None:
    """Names a value that no visible row has, and offers the nearest that one does."""
    query, grammar, columns = resolved.query, context.index.grammar, context.reader.columns
    if query.root == NOTHING:
        return QueryError("Symbols alone are not searched. Add a word or a number.")
    leaves = (node for node in walk(query.root) if isinstance(node, Is) and not node.prefix)
    for leaf in dict.fromkeys(leaves):
        if leaf.value is None or grammar.choices(leaf.field):
            continue
        with matching(Plan(context), ()) as rows:
            counts = facets.tally(columns, rows, [leaf.field])
            found = facets.containing(columns.lookups, counts, leaf.field, "")
        known = {each.value.casefold(): each.value for each in found if each.value}
        if not any(str(v).casefold() in known for v in resolved.values(leaf.field, leaf.value)):
            return _unknown(context, query, leaf, list(known.values()))
    return None


def _unknown(context: Context, query: Query, leaf: Is, known: list[str]) -> QueryError:
    typed = leaf.value or ""
    message = f"Nothing has “{typed}” as its {leaf.field}."
    begun = (value for value in known if value.casefold().startswith(typed.casefold()))
    if typed.startswith("@") or not (better := next(begun, None) or nearest(typed, known)):
        return QueryError(message)
    root = rewrite(query.root, lambda node: Is(leaf.field, better) if node == leaf else node)
    return QueryError(message, to_text(Query(root, query.sort), context.index.grammar))

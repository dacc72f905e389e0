"""What to tell someone whose query finds nothing."""

import re
from typing import NamedTuple

from search.counting import facets
from search.errors import QueryError
from search.matching.context import Context
from search.matching.matches import matching, totals
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.query.grammar import NAME, Grammar, nearest
from search.query.printer import describe, to_text
from search.query.tree import NOTHING, Is, Match, Query, Text, all_of, rewrite, walk

MOST_CLAUSES = 16
MOST_OFFERED = 3
_NAMED = re.compile(rf"({NAME}):(?![:/])")
_HEADING = re.compile(r"(?<!\S)[A-Z]\w+: ")  # As in `Exception Type: …`.


class Relaxation(NamedTuple):
    dropped: str
    query: str
    total: int


def relax(context: Context, resolved: ResolvedQuery) -> list[Relaxation]:
    """The clauses without which there would be matches. Those that give the most come first."""
    query = resolved.query
    grammar, typed = context.grammar, query.clauses
    if not 2 <= len(typed) <= MOST_CLAUSES:
        return []
    shorter = [query.edited(root=all_of(typed[:n] + typed[n + 1 :])) for n in range(len(typed))]
    found = [
        Relaxation(describe(dropped, grammar), to_text(rest, grammar), total)
        for dropped, rest, total in zip(typed, shorter, totals(context, shorter), strict=True)
        if total
    ]
    return sorted(found, key=lambda each: -each.total)[:MOST_OFFERED]


def hint(context: Context, resolved: ResolvedQuery) -> QueryError | None:
    """Names a filter that there is not, or a value that no visible row has. Offers the nearest."""
    query, grammar, columns = resolved.query, context.grammar, context.reader.columns
    if query.root == NOTHING:
        return QueryError("Symbols alone are not searched. Add a word or a number.")
    pasted = resolved.pasted
    is_message = pasted.is_code or (pasted.phrase and _HEADING.search(query.typed))
    if not is_message and (mistyped := _mistyped_filter(query, grammar)):
        return mistyped
    meant = all_of(pasted.filters_at_ends) if pasted.is_code else query.root
    leaves = (node for node in walk(meant) if isinstance(node, Is) and not node.prefix)
    for leaf in dict.fromkeys(leaves):
        if leaf.value is None or leaf.field not in grammar.lookups or grammar.choices(leaf.field):
            continue
        if not totals(context, [Query(leaf)])[0]:
            with matching(Plan(context), ()) as rows:
                counts = facets.tally(columns, rows, [leaf.field])
                found = facets.containing(columns.lookups, counts, leaf.field, "")
            return _unknown(context, query, leaf, [each.value for each in found if each.value])
    return None


def _mistyped_filter(query: Query, grammar: Grammar) -> QueryError | None:
    """`lable:ui` is text, since pasted errors are full of colons."""
    for leaf in walk(query.root):
        found = (
            isinstance(leaf, Text) and leaf.match is not Match.QUOTED and _NAMED.match(leaf.text)
        )
        if found and (field := grammar.field_like(found[1])):
            text = to_text(query, grammar)
            typed = re.compile(rf"(?<![^\s(-]){found[1]}: ?")
            better = typed.sub(f"{field}:" if grammar.field_named(field) else f"in:{field} ", text)
            return QueryError(f"There is no filter “{found[1]}”.", better)
    return None


def _unknown(context: Context, query: Query, leaf: Is, known: list[str]) -> QueryError:
    typed = leaf.value or ""
    message = f"Nothing has “{typed}” as its {leaf.field}."
    begun = (value for value in known if value.casefold().startswith(typed.casefold()))
    if typed.startswith("@") or not (better := next(begun, None) or nearest(typed, known)):
        return QueryError(message)
    root = rewrite(query.root, lambda node: Is(leaf.field, better) if node == leaf else node)
    return QueryError(message, to_text(query.edited(root=root), context.grammar))

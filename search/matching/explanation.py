"""A query's tree as Redis works it out, for names to read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from search.matching import corrections
from search.matching.context import Context
from search.matching.matches import plan_for
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery
from search.matching.words import has_sets, set_of
from search.query.printer import describe
from search.query.tree import (
    EVERYTHING,
    NOTHING,
    Among,
    And,
    Expanded,
    Is,
    Node,
    Not,
    Or,
    Text,
    patterns,
    rewrite,
    walk,
)
from search.store.redis import terms
from search.store.redis.layout import Layout
from search.store.redis.sets import Set

_OPERATIONS: dict[type, str] = {
    And: "intersection",
    Or: "union",
    Not: "difference",
    Among: "mask from the database",
}
MOST_KEYS = 6


class Step(NamedTuple):
    label: str
    key: str
    operation: str
    size: int
    """In rows that the viewer can see."""
    children: tuple[Step, ...] = ()


def explain(context: Context, resolved: ResolvedQuery) -> Step:
    plan = plan_for(context, resolved)
    root = _without_unseen_values(context, resolved)
    nodes = list(dict.fromkeys(_nodes(root, negated=False)))
    counts = plan.counts(plan.set_of(node, negated=negated) for node, negated in nodes)
    sizes = dict(zip(nodes, counts, strict=True))

    def step(node: Node, negated: bool) -> Step:
        children = tuple(step(*child) for child in _children(node, negated))
        label = "everything" if node == EVERYTHING else describe(node, context.grammar)
        return Step(label, *_source(plan, node, negated), sizes[node, negated], children)

    return step(root, False)


def _without_unseen_values(context: Context, resolved: ResolvedQuery) -> Node:
    """`owner:5` also stands for that person's name, which only a visible row may give away."""
    typed = {
        Is(leaf.field, value)
        for leaf in walk(resolved.query.root)
        if isinstance(leaf, Is)
        for value in resolved.values(leaf.field, leaf.value)[:1]
    }
    names = [
        leaf
        for leaf in walk(resolved.root)
        if isinstance(leaf, Is) and not leaf.prefix and context.index.lookups[leaf.field].resolve
    ]
    plan = Plan(context)
    seen = zip(names, plan.counts(map(plan.set_of, names)), strict=True)
    unseen = {leaf for leaf, size in seen if not size} - typed
    return rewrite(resolved.root, lambda leaf: NOTHING if leaf in unseen else leaf)


def _children(node: Node, negated: bool) -> list[tuple[Node, bool]]:
    if isinstance(node, Expanded):
        return _children(node.meaning, negated)
    if isinstance(node, Not):
        return [(node.child, True)]
    return [(child, negated) for child in node.children] if isinstance(node, And | Or) else []


def _nodes(node: Node, negated: bool) -> Iterator[tuple[Node, bool]]:
    yield node, negated
    for child in _children(node, negated):
        yield from _nodes(*child)


def _source(plan: Plan, node: Node, negated: bool) -> tuple[str, str]:
    context = plan.context
    keys = context.reader.keys
    if isinstance(node, Expanded):
        return _source(plan, node.meaning, negated)
    if node == EVERYTHING:
        return keys.sets + terms.EVERYTHING, "set"
    if isinstance(node, Is) and not node.prefix:
        return keys.sets + terms.lookup(node.field, node.value), "set"
    if not isinstance(node, Text):
        return f"{keys.scratch}*", _OPERATIONS.get(type(node), "mask from a column")
    # Which prefixes have sets of their own depends on rows that are not the viewer's.
    layout = context.reader.layout if context.viewer.within is None else Layout()
    words, fields = patterns(node), context.index.text_places(node.scope)
    if not all(has_sets(word, fields) for word in words):
        return f"{keys.scratch}*", "mask from the texts"
    corrected = {word: plan.corrections[word] for word in words if word in plan.corrections}
    others = corrections.all_patterns(node.compounds, {} if negated else corrected)
    # Which phrases are worth seeking depends on rows that are not the viewer's too.
    forms = [each for word in words for each in word.spellings if has_sets(each, fields)] + others
    sets = (set_of(layout, form, title=bool(fields)) for form in forms)
    names = list(dict.fromkeys(name for each in sets for name in _names(each)))
    shown = " ".join(keys.sets + name for name in names[:MOST_KEYS])
    operation = "set" if len(names) == 1 else "intersection" if words[1:] else "union"
    return shown + (" …" if names[MOST_KEYS:] else ""), operation


def _names(members: Set) -> Iterator[str]:
    match members:
        case str(term):
            yield term
        case ("prefix", start):
            yield f"{start}*"
        case (_, *operands):
            yield from (name for operand in operands for name in _names(operand))

"""A query's tree as Redis works it out, for people to read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from search.indexing import terms
from search.indexing.layout import Layout
from search.query.printer import describe
from search.query.tree import EVERYTHING, NOTHING, And, Is, Node, Not, Or, Text, rewrite, walk
from search.results import corrections, matching
from search.results.matches import plan_for
from search.results.meaning import Meaning
from search.results.plan import Plan
from search.results.view import View
from search.store.sets import Set

_OPERATIONS: dict[type, str] = {And: "intersection", Or: "union", Not: "difference"}
MOST_KEYS = 6


class Step(NamedTuple):
    label: str
    key: str
    operation: str
    size: int
    """In rows that the viewer can see."""
    children: tuple[Step, ...] = ()


def explain(view: View, meaning: Meaning) -> Step:
    plan = plan_for(view, meaning)
    root = _without_unseen_values(view, meaning)
    nodes = list(dict.fromkeys(_nodes(root, negated=False)))
    counts = plan.counts(plan.set_of(node, negated=negated) for node, negated in nodes)
    sizes = dict(zip(nodes, counts, strict=True))

    def step(node: Node, negated: bool) -> Step:
        children = tuple(step(*child) for child in _children(node, negated))
        label = "everything" if node == EVERYTHING else describe(node, view.index.grammar)
        return Step(label, *_source(plan, node, negated), sizes[node, negated], children)

    return step(root, False)


def _without_unseen_values(view: View, meaning: Meaning) -> Node:
    """`owner:5` also stands for that person's name, which only a visible row may give away."""
    typed = {
        Is(leaf.field, value)
        for leaf in walk(meaning.query.root)
        if isinstance(leaf, Is)
        for value in meaning.values(leaf.field, leaf.value)[:1]
    }
    resolved = [
        leaf
        for leaf in walk(meaning.root)
        if isinstance(leaf, Is) and not leaf.prefix and view.index.lookups[leaf.field].resolve
    ]
    plan = Plan(view)
    seen = zip(resolved, plan.counts(map(plan.set_of, resolved)), strict=True)
    unseen = {leaf for leaf, size in seen if not size} - typed
    return rewrite(meaning.root, lambda leaf: NOTHING if leaf in unseen else leaf)


def _children(node: Node, negated: bool) -> list[tuple[Node, bool]]:
    if isinstance(node, Not):
        return [(node.child, True)]
    return [(child, negated) for child in node.children] if isinstance(node, And | Or) else []


def _nodes(node: Node, negated: bool) -> Iterator[tuple[Node, bool]]:
    yield node, negated
    for child in _children(node, negated):
        yield from _nodes(*child)


def _source(plan: Plan, node: Node, negated: bool) -> tuple[str, str]:
    view = plan.view
    keys = view.mirror.keys
    if node == EVERYTHING:
        return keys.sets + terms.EVERYTHING, "set"
    if isinstance(node, Is) and not node.prefix:
        return keys.sets + terms.lookup(view.index, node.field, node.value), "set"
    if not isinstance(node, Text):
        return f"{keys.scratch}*", _OPERATIONS.get(type(node), "mask from a column")
    # Which phrases and prefixes have sets of their own depends on rows that are not the viewer's.
    layout = view.mirror.layout if view.viewer.within is None else Layout()
    words = matching.patterns(node)
    corrected = {word: plan.corrections[word] for word in words if word in plan.corrections}
    patterns = corrections.all_patterns(words, {} if negated else corrected)
    texts = view.index.text_places(node.scope)
    found = [matching.bounds_within(layout, pattern, texts) for pattern in patterns]
    names = list(dict.fromkeys(name for each in found for name in _names(each.widest)))
    shown = " ".join(keys.sets + name for name in names[:MOST_KEYS])
    if any(each.maybe for each in found):
        operation = "sets, then a check of the text"
    else:
        operation = "set" if len(names) == 1 else "intersection" if words[1:] else "union"
    return shown + (" …" if names[MOST_KEYS:] else ""), operation


def _names(members: Set) -> Iterator[str]:
    if isinstance(members, str):
        yield members
    elif isinstance(members, tuple) and members[0] == "prefix":
        yield f"{members[1]}*"
    elif isinstance(members, tuple):
        yield from (name for operand in members[1:] for name in _names(operand))

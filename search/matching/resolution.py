"""Settle what a query leaves to the viewer and the data: `@me`, `label: x`, `#123` and `login`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import cast

from search.errors import QueryError
from search.matching.context import Context
from search.matching.plan import Plan
from search.matching.words import any_form, patterns
from search.query.tree import (
    And,
    Guess,
    Is,
    Match,
    Node,
    Not,
    Or,
    Query,
    Text,
    all_of,
    any_of,
    rewrite,
    selection,
    walk,
)
from search.text.patterns import Pattern
from search.text.variants import may_join, variants

MOST_VARIED = 12
"""The words of a longer query only match as they are written."""
MOST_COSTLY = 100
MOST_OPEN_PHRASES = 3


class ResolvedQuery:
    def __init__(self, context: Context, query: Query) -> None:
        _check_cost(query)
        self.query = query
        self._context = context
        texts = sum(isinstance(node, Text) for node in walk(query.root))
        self._alone = texts == 1
        self.named: list[Node] = []
        """The rows that the query calls by name."""
        root: Node = And(query.clauses)
        if texts <= MOST_VARIED:
            root = self._varied(root)
        self.clauses = [rewrite(clause, self._settle) for clause in cast(And, root).children]
        self.texts = list(wanted(And(tuple(self.clauses))))
        """Those that it asks for, and does not rule out."""
        self.words = list(dict.fromkeys(word for each in self.texts for word in patterns(each)))

    @property
    def root(self) -> Node:
        return all_of(self.clauses)

    def selections(self) -> Iterator[tuple[str | None, Node]]:
        """Each clause, with the field whose checkboxes it stands for, if it does."""
        for typed, clause in zip(self.query.clauses, self.clauses, strict=True):
            picked = selection(typed)
            yield picked and picked[0], clause

    def values(self, field: str, typed: str | None) -> list[str | None]:
        resolve = self._context.index.lookups[field].resolve
        return list(resolve(typed, self._context.viewer.user)) if resolve and typed else [typed]

    def _varied(self, node: Node) -> Node:
        """With the other ways of writing each word that is not in quotes."""
        match node:
            case Text(text, Match.WORD | Match.TYPING) if len(found := patterns(node)) == 1:
                texts = self._context.reader.texts
                others = texts.remember(node, lambda: variants(text, found[0], texts.splits))
                return replace(node, variants=others) if others else node
            case Not(child):
                return Not(self._varied(child))
            case Or(children):
                return Or(tuple(map(self._varied, children)))
            case And(children):
                return And(_with_compounds(list(map(self._varied, children))))
        return node

    def _settle(self, leaf: Node) -> Node:
        shortcut = self._context.index.shortcut
        match leaf:
            case Is(field, value, prefix=False):
                return any_of(Is(field, each) for each in self.values(field, value))
            case Guess(field, word):
                as_filter = self._settle(Is(field, word.text, word.match is Match.PREFIX))
                plan = Plan(self._context)
                if plan.counts([plan.set_of(as_filter)])[0]:
                    return as_filter
                return And((replace(word, text=field, match=Match.WORD), word))
            case Text(text, Match.WORD | Match.TYPING, scope=()) if shortcut:
                if named := shortcut(text, self._alone):
                    self.named.append(named)
                    return Or((leaf, named))
        return leaf


def _with_compounds(nodes: list[Node]) -> tuple[Node, ...]:
    """`checkbox` satisfies both words of `check box`, even once a tick has come between them."""
    texts = [(n, each) for n, each in enumerate(nodes) if isinstance(each, Text)]
    found: defaultdict[int, list[Pattern]] = defaultdict(list)
    for (before, first), (after, second) in pairwise(texts):
        pair = [word for each in (first, second) for word in patterns(each)]
        is_loose = len(pair) == 2 and all(word.stemmed for word in pair)
        if is_loose and may_join(*(words := [word.words[0] for word in pair])):
            found[before].append(compound := any_form("".join(words)))
            found[after].append(compound)
    for place, text in texts:
        if place in found:
            nodes[place] = replace(text, compounds=tuple(found[place]))
    return tuple(nodes)


def wanted(node: Node) -> Iterator[Text]:
    if isinstance(node, Text):
        yield node
    elif isinstance(node, And | Or):
        for child in node.children:
            yield from wanted(child)


def _check_cost(query: Query) -> None:
    """Words side by side are cheap however many: each is only checked against the rarest."""
    plain = (Match.WORD, Match.TYPING, Match.QUOTED)
    leaves = {
        node
        for clause in query.clauses
        if not (isinstance(clause, Text) and clause.match in plain)
        for node in walk(clause)
        if not isinstance(node, Not | And | Or)
    }
    texts = [patterns(leaf) for leaf in leaves if isinstance(leaf, Text)]
    if sum(map(_is_wide_open, chain(*texts))) > MOST_OPEN_PHRASES:
        raise QueryError(f"At most {MOST_OPEN_PHRASES} phrases may end in one letter and *.")
    costly = len(leaves) - len(texts) + sum(map(len, texts))
    if costly > MOST_COSTLY:
        raise QueryError(
            f"This query has {costly:,} filters, prefixes, alternatives and exclusions."
            f" The limit is {MOST_COSTLY}."
        )


def _is_wide_open(pattern: Pattern) -> bool:
    return pattern.phrase and pattern.prefix and len(pattern.words[-1]) == 1

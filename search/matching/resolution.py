"""Settle what a query leaves to the viewer and the data: `@me`, `label: x`, `#123` and `login`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from search.matching import spellings
from search.matching.context import Context
from search.matching.plan import Plan
from search.query.pasting import Pasted
from search.query.printer import describe
from search.query.tree import (
    And,
    Expanded,
    Guess,
    Is,
    Match,
    Node,
    Or,
    Query,
    Range,
    Text,
    all_of,
    any_of,
    patterns,
    rewrite,
    selection,
    walk,
)

MOST_NAMED = 12
"""Of words side by side, which no limit counts, only so many may call rows by name."""


class ResolvedQuery:
    def __init__(self, context: Context, query: Query) -> None:
        self.query = query
        self._context = context
        self._alone = sum(isinstance(node, Text) for node in walk(query.root)) == 1
        self.named: list[Node] = []
        """The rows that the query calls by name."""
        self._settled: dict[Node, Node] = {}
        self._values: dict[tuple[str, str], list[str | None]] = {}
        self.clauses = [self._clause(each) for each in spellings.of(context, query.clauses)]
        self.texts = list(wanted(And(tuple(self.clauses))))
        """Those that it asks for, and does not rule out."""
        self.words = list(dict.fromkeys(word for each in self.texts for word in patterns(each)))

    @cached_property
    def pasted(self) -> Pasted:
        """Its text, read as a paste."""
        return Pasted(self.query.typed, self._context.grammar)

    @property
    def root(self) -> Node:
        return all_of(self.clauses)

    def selections(self) -> Iterator[tuple[str | None, Node]]:
        """Each clause, with the field whose checkboxes it stands for, if it does."""
        for typed, clause in zip(self.query.clauses, self.clauses, strict=True):
            picked = selection(typed)
            yield picked and picked[0], clause

    def values(self, field: str, typed: str | None) -> list[str | None]:
        lookup = self._context.index.lookups.get(field)
        if not (lookup and lookup.resolve and typed):
            return [typed]
        if (field, typed) not in self._values:
            self._values[field, typed] = [*lookup.resolve(typed, self._context.viewer.user)]
        return self._values[field, typed]

    def _clause(self, clause: Node) -> Node:
        if isinstance(clause, Text) and len(self.named) >= MOST_NAMED:
            return clause
        return rewrite(clause, self._settle)

    def _settle(self, leaf: Node) -> Node:
        """Once for each leaf, as the limit on a query counts them."""
        if leaf not in self._settled:
            self._settled[leaf] = self._meaning(leaf)
        return self._settled[leaf]

    def _meaning(self, leaf: Node) -> Node:
        index, user = self._context.index, self._context.viewer.user
        shortcut = index.shortcut
        match leaf:
            case Is("is", str(name)) if callable(meaning := index.shorthands[name]):
                return self._expanded(leaf, meaning(user))
            case Is(field) | Range(field) if self._context.grammar.is_derived(field):
                derive = index.derivations[field].meaning
                return self._expanded(leaf, derive(leaf, user)) if derive else leaf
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
                    self.named.append(named := rewrite(named, self._settle))
                    return Or((leaf, named))
        return leaf

    def _expanded(self, leaf: Node, meaning: Node) -> Node:
        return Expanded(describe(leaf, self._context.grammar), rewrite(meaning, self._settle))


def wanted(node: Node) -> Iterator[Text]:
    if isinstance(node, Text):
        yield node
    elif isinstance(node, And | Or):
        for child in node.children:
            yield from wanted(child)

"""Change a query as the controls of a search page do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from search.query.tree import (
    Guess,
    Is,
    Match,
    Node,
    Query,
    Text,
    all_of,
    any_of,
    rewrite,
    selection,
    words_in,
)
from search.text.words import tokens


def select(query: Query, field: str, values: Iterable[str | None]) -> Query:
    """Make these values the field's whole selection.

    Any of them will do, unless the query asks for all of several, as `label:a label:b` does.
    """
    clauses = list(query.clauses)
    places = [place for place, clause in enumerate(clauses) if _selected(clause, field)]
    new = {_folded(value): value for value in values}
    groups = [
        [new.pop(key) for key in map(_folded, _selected(clauses[place], field)) if key in new]
        for place in places
    ]
    if len(groups) > 1 and any(groups):
        groups += [[value] for value in new.values()]
    else:
        groups = [[*chain(*groups), *new.values()]]
    for place in reversed(places):
        del clauses[place]
    start = places[0] if places else _place_for_filter(clauses)
    clauses[start:start] = [any_of(Is(field, each) for each in group) for group in groups if group]
    return query.edited(root=all_of(clauses))


def narrow(query: Query, field: str, value: str | None) -> Query:
    """Keep only the matches that have this value."""
    clauses = list(query.clauses)
    if Is(field, value) not in clauses:
        clauses.insert(_place_for_filter(clauses), Is(field, value))
    return query.edited(root=all_of(clauses))


def exactly(query: Query, corrections: Mapping[str, Sequence[str]]) -> Query:
    """The same query without its corrections."""

    def pin(leaf: Node) -> Node:
        if isinstance(leaf, Guess) and pin(leaf.word) != leaf.word:
            return all_of([Text(leaf.field), pin(leaf.word)])
        if not isinstance(leaf, Text) or leaf.match not in (Match.WORD, Match.TYPING):
            return leaf
        found = [".".join(token) for token in tokens(leaf.text)]
        if corrections.keys().isdisjoint(found):
            return leaf
        pinned = [Text(t, Match.QUOTED if t in corrections else Match.WORD) for t in found]
        if leaf.match is Match.TYPING:
            pinned[-1] = Text(found[-1], Match.PREFIX if found[-1] in corrections else leaf.match)
        return all_of(replace(word, scope=leaf.scope) for word in pinned)

    return query.edited(root=rewrite(query.root, pin))


def _selected(clause: Node, field: str) -> list[str | None]:
    picked = selection(clause)
    return picked[1] if picked and picked[0] == field else []


def _folded(value: str | None) -> str | None:
    return value and value.casefold()


def _place_for_filter(clauses: list[Node]) -> int:
    """At the end, unless a word is still being typed there. Then before the words that it ends."""
    place = len(clauses)
    if clauses and any(word.match is Match.TYPING for word in words_in(clauses[-1])):
        while place and words_in(clauses[place - 1]):
            place -= 1
    return place

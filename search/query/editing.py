"""Change query text as the controls of a search page do. The text is their only state."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from search.query.filters import QUOTES
from search.query.grammar import NAME, Grammar
from search.query.parser import parse
from search.query.printer import to_text
from search.query.tree import (
    Guess,
    Is,
    Match,
    Node,
    Sort,
    Text,
    all_of,
    any_of,
    rewrite,
    selection,
    walk,
)
from search.text.words import tokens

_SYNTAX = re.compile(rf"[(){QUOTES}*\0]|(?<![^\s(){QUOTES}*\0])-(?!-)")
_OPERATOR = re.compile(r"\b(AND|OR|NOT)\b")
_FIELD = re.compile(rf"(?<!\S)({NAME}):(?!:|//)")


def select(text: str, grammar: Grammar, field: str, values: Iterable[str | None]) -> str:
    """Make these values the field's whole selection.

    Any of them will do, unless the text asks for all of several, as `label:a label:b` does.
    """
    query = parse(text, grammar)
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
    start = places[0] if places else _before_caret(clauses)
    clauses[start:start] = [any_of(Is(field, each) for each in group) for group in groups if group]
    return to_text(replace(query, root=all_of(clauses)), grammar)


def narrow(text: str, grammar: Grammar, field: str, value: str | None) -> str:
    """Keep only the matches that have this value."""
    query = parse(text, grammar)
    clauses = list(query.clauses)
    if Is(field, value) not in clauses:
        clauses.insert(_before_caret(clauses), Is(field, value))
    return to_text(replace(query, root=all_of(clauses)), grammar)


def with_sort(text: str, grammar: Grammar, columns: Iterable[Sort]) -> str:
    return to_text(replace(parse(text, grammar), sort=tuple(columns)), grammar)


def with_group(text: str, grammar: Grammar, field: str | None) -> str:
    return to_text(replace(parse(text, grammar), group=field), grammar)


def exactly(text: str, grammar: Grammar, corrections: Mapping[str, Sequence[str]]) -> str:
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

    query = parse(text, grammar)
    return to_text(replace(query, root=rewrite(query.root, pin)), grammar)


def as_plain_text(text: str) -> str:
    """The same words with no operator or filter among them, as for a pasted error message."""
    text = _OPERATOR.sub(lambda found: found[0].lower(), _SYNTAX.sub(" ", text))
    words = _FIELD.sub(r"\1 ", text).split()
    return "".join(f"{word.lstrip('-')} " for word in words if tokens(word))


def _selected(clause: Node, field: str) -> list[str | None]:
    picked = selection(clause)
    return picked[1] if picked and picked[0] == field else []


def _folded(value: str | None) -> str | None:
    return value and value.casefold()


def _before_caret(clauses: list[Node]) -> int:
    """Where a new clause goes, so that a word still being typed stays last."""
    leaves = (n.word if isinstance(n, Guess) else n for last in clauses[-1:] for n in walk(last))
    typing = any(isinstance(leaf, Text) and leaf.match is Match.TYPING for leaf in leaves)
    return len(clauses) - typing

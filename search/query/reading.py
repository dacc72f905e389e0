"""The one way from text to a query that may be run."""

from dataclasses import replace
from itertools import chain

from search.errors import QueryError
from search.query.grammar import Grammar
from search.query.parser import MOST_CHARACTERS, parse
from search.query.pasting import Pasted
from search.query.tree import And, Match, Not, Or, Query, Text, patterns, walk
from search.text.patterns import Pattern

MOST_COSTLY = 100
MOST_OPEN_PHRASES = 3


def read(text: str, grammar: Grammar) -> Query:
    """A trace or a log that is no query is read as plain words."""
    try:
        check_cost(query := parse(text, grammar))
    except QueryError:
        if len(text) > MOST_CHARACTERS or not (pasted := Pasted(text, grammar)).is_code:
            raise
        check_cost(query := pasted.as_plain_words())
    return replace(query, typed=text)


def check_cost(query: Query) -> None:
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

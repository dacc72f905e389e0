"""The one way from text to a query that may be run."""

from dataclasses import replace

from search.errors import QueryError
from search.query import shortening
from search.query.grammar import Grammar
from search.query.parser import MOST_CHARACTERS, parse
from search.query.pasting import Pasted
from search.query.tree import And, Match, Not, Or, Query, Text, patterns, walk
from search.text.patterns import Pattern

MOST_PASTED = 200_000
MOST_WORDS = 2_500
MOST_COSTLY = 100
MOST_OPEN_PHRASES = 3
PHRASE_COST = 2
"""Of a phrase or a token, unless all but one of its words are numbers, as in an item's key."""


def read(text: str, grammar: Grammar) -> Query:
    """A trace or a log that is no query is read as plain words. A very long one is shortened."""
    if len(text) > MOST_CHARACTERS:
        text = shortened(text, grammar)
    try:
        check_cost(query := parse(text, grammar), grammar)
    except QueryError:
        if len(text) > MOST_CHARACTERS or not (pasted := Pasted(text, grammar)).is_code:
            raise
        check_cost(query := pasted.as_plain_words(), grammar)
    return replace(query, typed=text)


def shortened(text: str, grammar: Grammar) -> str:
    """A paste's most telling part. A query stays as it is."""
    if len(text) > MOST_PASTED:
        raise QueryError(f"This has {len(text):,} characters. The limit is {MOST_PASTED:,}.")
    return shortening.shorten(text, grammar) if shortening.is_paste(text, grammar) else text


def check_cost(query: Query, grammar: Grammar) -> None:
    """Words side by side are cheap, so they have a limit of their own."""
    if (words := len(set(query.clauses))) > MOST_WORDS:
        raise QueryError(f"This query has {words:,} different words. The limit is {MOST_WORDS:,}.")
    plain = (Match.WORD, Match.TYPING, Match.QUOTED)
    leaves = {
        node
        for clause in query.clauses
        if not (isinstance(clause, Text) and clause.match in plain)
        for node in walk(clause)
        if not isinstance(node, Not | And | Or)
    }
    sought = [each for leaf in leaves if isinstance(leaf, Text) for each in patterns(leaf)]
    if sum(map(_is_wide_open, sought)) > MOST_OPEN_PHRASES:
        raise QueryError(f"At most {MOST_OPEN_PHRASES} phrases may end in one letter and *.")
    filters = (getattr(leaf, "field", "") for leaf in leaves if not isinstance(leaf, Text))
    costs = [grammar.costs.get(name, 1) for name in filters]
    costs += (PHRASE_COST if sum(map(str.isalpha, each.words)) > 1 else 1 for each in sought)
    if sum(costs) > MOST_COSTLY:
        slow = f", which count as {sum(costs):,}" if sum(costs) > len(costs) else ""
        raise QueryError(
            f"This query has {len(costs):,} filters, prefixes, alternatives and exclusions{slow}."
            f" The limit is {MOST_COSTLY}."
        )


def _is_wide_open(pattern: Pattern) -> bool:
    return pattern.phrase and pattern.prefix and len(pattern.words[-1]) == 1

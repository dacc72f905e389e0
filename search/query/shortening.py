"""Turn a long paste into a short query."""

import re

from search.query.grammar import NAME, Grammar
from search.query.pasting import Pasted, as_plain_text
from search.text.excerpt import excerpt

AT_ENDS = 8
"""Filters are taken only from so many pieces at either end."""
SAMPLE = 500
SYNTAX_SHARE = 0.25

_SYNTAX = re.compile(rf"AND|OR|NOT|-\w\S*|\(?-?({NAME}):\S+")


def is_paste(text: str, grammar: Grammar) -> bool:
    """False for a long query that someone meant, which would mean something else if shortened."""
    pieces = text.split(maxsplit=SAMPLE)[:SAMPLE]
    found = filter(None, map(_SYNTAX.fullmatch, pieces))
    syntax = sum(not each[1] or bool(grammar.field_named(each[1])) for each in found)
    return syntax < SYNTAX_SHARE * len(pieces)


def shorten(text: str, grammar: Grammar) -> str:
    """The plain words of its most telling part, with the filters and exclusions at its ends."""
    pieces = text.split()
    ends = pieces[:AT_ENDS], pieces[AT_ENDS:][-AT_ENDS:]
    head, tail = (Pasted(" ".join(each), grammar) for each in ends)
    before, after = head.ends()[0], tail.ends()[1]
    middle = pieces[AT_ENDS:-AT_ENDS]
    rest = [head.text.removeprefix(before), *middle, tail.text.rstrip().removesuffix(after)]
    if not (words := as_plain_text(excerpt(" ".join(rest)))):
        return text  # With no words, it would match everything.
    kept = [*head.filter_texts, *tail.filter_texts, before, words, after]
    return "".join(f"{each.strip()} " for each in kept if each)

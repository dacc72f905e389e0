"""Give a query's words their other forms and spellings, and those made with a neighbour."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

from search.matching import languages
from search.matching.context import Context
from search.matching.frequencies import exact_rows
from search.matching.words import any_form
from search.query.tree import And, Match, Node, Not, Or, Text, patterns, walk
from search.text.patterns import Pattern
from search.text.variants import MOST_VARIED, may_join, variants

RAREST_HALF = 100
"""A word is not cut into a half that is so many times rarer: `andr oid` is a broken line."""

Resolved = Mapping[Text, tuple[Pattern, ...]]


def of(context: Context, clauses: tuple[Node, ...]) -> tuple[Node, ...]:
    leaves = [node for node in walk(And(clauses)) if isinstance(node, Text)]
    plain = [leaf for leaf in leaves if leaf.match in (Match.WORD, Match.TYPING)]
    found = languages.resolve(context, plain)
    if may_vary := len(leaves) <= MOST_VARIED:
        for leaf, others in _variants(context, plain).items():
            word, *rest = found[leaf]
            found[leaf] = word._replace(variants=(*word.variants, *others)), *rest
    return _all_varied(clauses, found, may_vary)


def _variants(context: Context, leaves: list[Text]) -> dict[Text, tuple[Pattern, ...]]:
    texts, found = context.reader.texts, {}
    for leaf in leaves:
        if len(typed := patterns(leaf)) == 1:
            found[leaf] = texts.remember(leaf, partial(variants, leaf.text, typed[0], texts.splits))
    cut = {each.words for some in found.values() for each in some if each.phrase}
    rows = exact_rows(context, {word for words in cut for word in (*words, "".join(words))})
    broken = {w for w in cut if RAREST_HALF * min(map(rows.__getitem__, w)) < rows["".join(w)]}
    return {
        leaf: tuple(each for each in some if not (each.phrase and each.words in broken))
        for leaf, some in found.items()
    }


def _varied(node: Node, found: Resolved, may_join_words: bool) -> Node:
    match node:
        case Text() if node in found and found[node] != patterns(node):
            return replace(node, resolved=found[node])
        case Not(child):
            return Not(_varied(child, found, may_join_words))
        case Or(children):
            return Or(tuple(_varied(each, found, may_join_words) for each in children))
        case And(children):
            return And(_all_varied(children, found, may_join_words))
    return node


def _all_varied(nodes: tuple[Node, ...], found: Resolved, may_join_words: bool) -> tuple[Node, ...]:
    """`checkbox` satisfies both words of `check box`, even once a tick has come between them."""
    varied = [_varied(each, found, may_join_words) for each in nodes]
    texts = {place: each for place, each in enumerate(varied) if isinstance(each, Text)}
    compounds: defaultdict[int, list[Pattern]] = defaultdict(list)
    for places in pairwise(texts) if may_join_words else ():
        first, second = (_one_word(texts[place]) for place in places)
        for place in places if first and second and may_join(first, second) else ():
            compounds[place].append(any_form(first + second))
    for place, some in compounds.items():
        varied[place] = replace(texts[place], compounds=tuple(some))
    return tuple(varied)


def _one_word(text: Text) -> str:
    """Empty unless it is one plain word."""
    found = patterns(text)
    return found[0].words[0] if len(found) == 1 and found[0].stemmed else ""

"""Close matches: which clauses they may fail, and how close is close enough."""

from collections.abc import Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.indexing import documents
from search.matching.context import Context
from search.matching.matches import matching, totals
from search.matching.plan import Plan
from search.matching.resolution import ResolvedQuery, wanted
from search.query.pasting import Pasted
from search.query.tree import Match, Node, Query, Text, all_of, patterns
from search.ranking import keywords
from search.ranking.scorer import Scores
from search.store.columns import LENGTHS
from search.store.redis.sets import intersection
from search.text.stop_words import is_stop_word
from search.text.words import is_alphabetic

FEWEST_KEYWORDS = 2
LEAST_BY_WORDS = 0.2
LEAST_SIMILARITY = 0.45
UNRELATED = 0.25
"""A row that is less similar than this has the words by chance."""
LEAST_SEQUENCE = 2.5
MOST_VERBATIM = 40
"""Rows that are read from SQL, to see whether they have a query's very text."""


class Clauses(NamedTuple):
    """A query's clauses, by whether a close match may fail them."""

    optional: list[Node]
    """The plain words."""
    required: list[Node]

    @classmethod
    def of(cls, context: Context, resolved: ResolvedQuery) -> "Clauses":
        if (pasted := resolved.pasted).is_code:
            required = _resolved(context, [*_meant(context, pasted), *pasted.typed_around()])
            words = islice(dict.fromkeys(pasted.words), keywords.MOST_COUNTED)
            return cls([*map(Text, words)], required)
        found = cls([], [])
        for typed, clause in zip(resolved.query.clauses, resolved.clauses, strict=True):
            (found.optional if _is_plain(typed) else found.required).append(clause)
        return found

    @property
    def texts(self) -> list[Text]:
        return [text for clause in self.optional for text in wanted(clause)]

    @property
    def sentence(self) -> str:
        return " ".join(text.text for text in self.texts)

    @property
    def is_description(self) -> bool:
        """False for a lone key, number or path, which nothing is close to."""
        return len(self.optional) > 1 or is_alphabetic(self.sentence)

    def lacked(self, plan: Plan, rows: Integers) -> dict[int, list[str]]:
        """For each row, the words that it lacks. Stop words are named only if no others are."""
        mask = np.zeros(len(plan.context.reader.columns), bool)
        mask[rows] = True
        found: dict[int, list[Text]] = {row: [] for row in rows.tolist()}
        plain = (each for each in self.optional if isinstance(each, Text))
        texts = list(dict.fromkeys(plain))[: keywords.MOST_COUNTED]
        if texts:
            among = plan.mask(lambda: mask)
            plan.request.sets = [intersection([among, plan.set_of(text)]) for text in texts]
            with plan.run() as reply:
                for text, having in zip(texts, reply.sets, strict=True):
                    for row in found.keys() - having.tolist():
                        found[row].append(text)
        return {row: _named(lacked) for row, lacked in found.items()}


def are_close(scores: Scores, similarity: Floats) -> Mask:
    by_words = (scores.words >= LEAST_BY_WORDS) & (scores.keywords_found >= FEWEST_KEYWORDS)
    by_words &= ~(similarity < UNRELATED) | ("sequence" in scores.parts)  # A trace is no prose.
    by_sequence = scores.parts.get("sequence", 0) >= LEAST_SEQUENCE
    return by_words | by_sequence | (similarity >= LEAST_SIMILARITY)


def verbatim(context: Context, pasted: Pasted, matches: Integers) -> Integers:
    """The rows that have the typed text itself, the shortest first. Only filters are required."""
    index, reader, columns = context.index, context.reader, context.reader.columns
    if not (pasted.phrase and (pasted.is_printed or len(matches))):
        return matches[:0]
    having = reader.texts.having([((pasted.phrase,), ())], reader.layout.capacity)
    if pasted.is_printed and having.any():
        with matching(Plan(context), _resolved(context, _meant(context, pasted))) as allowed:
            matches = allowed
    rows = matches[having.take(matches, mode="clip")]
    rows = rows.take(np.lexsort([columns.tie_breakers(rows), columns[LENGTHS].take(rows)]))
    if not (pasted.has_syntax and len(rows)):
        return rows
    keys = columns.keys(rows := rows[:MOST_VERBATIM])
    texts = documents.read_texts(index, keys, index.texts)
    return rows[[any(pasted.is_in(t.utf8.decode()) for t in texts.get(key, ())) for key in keys]]


def _meant(context: Context, pasted: Pasted) -> list[Node]:
    """Its filters, less any in the middle of a trace that no row satisfies."""
    inner = [each for each in pasted.filters if each not in pasted.filters_at_ends]
    if not (pasted.is_code and inner):
        return pasted.filters
    return [*pasted.filters_at_ends, *compress(inner, totals(context, [*map(Query, inner)]))]


def _is_plain(node: Node) -> bool:
    return isinstance(node, Text) and node.match in (Match.WORD, Match.TYPING) and not node.scope


def _resolved(context: Context, clauses: Sequence[Node]) -> list[Node]:
    return ResolvedQuery(context, Query(all_of(clauses))).clauses


def _named(texts: list[Text]) -> list[str]:
    meaningful = [each for each in texts if not all(map(is_stop_word, patterns(each)))]
    return [each.text for each in meaningful or texts]

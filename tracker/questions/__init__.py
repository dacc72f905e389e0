"""Reads a question in plain English as a query, which is offered and never applied."""

from contextlib import suppress
from typing import NamedTuple

from more_itertools import map_reduce, partition

from search import QueryError
from search.query.printer import describe
from search.query.tree import Is, Node, Query, Text, all_of, any_of, words_in
from search.searcher import Searcher
from tracker.fields import CLOSING, FIELDS
from tracker.models.people import Viewer
from tracker.questions.sentence import Sentence
from tracker.search_index.derived import CLOSED

FEWEST_WORDS, MOST_WORDS = 2, 30
SINGLE = {field.filter for field in FIELDS.values() if not field.takes_several}
"""An item has one value of each, so "bugs and tasks" asks for either."""


class Reading(NamedTuple):
    query: str
    total: int


def reading(searcher: Searcher, query: Query, viewer: Viewer | None) -> Reading | None:
    """None for a plain description. What is already a filter in the query stays."""
    others, words = map(list, partition(_is_word, query.clauses))
    if not FEWEST_WORDS <= len(words) <= MOST_WORDS:
        return None
    sentence = Sentence([describe(each, searcher.grammar) for each in words], searcher, viewer)
    with suppress(QueryError):  # Such as the 31st of February.
        if filters := sentence.read():
            found = searcher.parse(f"{' '.join(filters)} ")
            topic = searcher.parse(" ".join(sentence.topic)).clauses
            # A word that is still being typed has to stay last.
            ahead, last = partition(words_in, others)
            root = all_of([*ahead, *_merged(found.clauses), *topic, *last])
            text = searcher.to_text(query.edited(root=root, sort=query.sort or found.sort))
            return Reading(text, searcher.count(text))
    return None


def _is_word(clause: Node) -> bool:
    return isinstance(clause, Text) and not clause.scope


def _merged(clauses: tuple[Node, ...]) -> list[Node]:
    """With one filter for each of the `SINGLE` fields, and no `is:closed` beside a closing."""

    def field_of(clause: Node) -> object:
        return clause.field if isinstance(clause, Is) and clause.field in SINGLE else clause

    by_field = map_reduce(dict.fromkeys(clauses), field_of)
    if by_field.get("status") == [CLOSED] and any(
        getattr(each, "field", "") in CLOSING for each in clauses
    ):
        del by_field["status"]
    return [any_of(each) for each in by_field.values()]

"""What is typed: words of real titles, letter by letter, half of them after filters."""

import re
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from django.db.models import QuerySet

from benchmarks.speed.corpus import STRIDE
from search.query import editing
from search.query.printer import to_text
from search.query.tree import Query
from search.text.folding import fold
from tracker.models import Item
from tracker.search_index import item_index

MOST_WORDS = 3


class Keystroke(NamedTuple):
    filters: tuple[tuple[str, str], ...]
    typed: str

    @property
    def query(self) -> str:
        query = Query()
        for field, value in self.filters:
            query = editing.select(query, field, [value])
        return f"{to_text(query, item_index.grammar)}{self.typed}"


def sample(visible: QuerySet[Item], random: Random, count: int) -> list[Item]:
    """From the first copy, so that every size is asked the same."""
    pks = list(visible.filter(pk__lt=STRIDE).order_by("pk").values_list("pk", flat=True))
    chosen = random.sample(pks, min(count, len(pks)))
    found = Item.objects.select_related("project", "owner").in_bulk(chosen)
    return [found[pk] for pk in chosen]


def plain_words(text: str) -> list[str]:
    """Without punctuation, which each engine would read in its own way."""
    return re.findall("[a-z0-9]+", fold(text).lower())


def titles(items: Iterable[Item], random: Random) -> Iterator[Keystroke]:
    for place, item in enumerate(items):
        yield _typing(plain_words(item.title), _filters(item, random) if place % 2 else ())


def excerpt(title: Keystroke, random: Random) -> Keystroke:
    """One to three consecutive words, from anywhere in it."""
    words = title.typed.split()
    length = min(random.randint(1, MOST_WORDS), len(words))
    start = random.randint(0, len(words) - length)
    return _typing(words[start : start + length], title.filters)


def letter_by_letter(whole: Iterable[Keystroke]) -> list[Keystroke]:
    """No query comes twice, though many titles start alike."""
    strokes = (
        title._replace(typed=title.typed[: end + 1])
        for title in whole
        for end in range(len(title.typed))
    )
    return list(dict.fromkeys(strokes))


def _typing(words: list[str], filters: tuple[tuple[str, str], ...]) -> Keystroke:
    """A number on its own would name an item in Flyswat alone."""
    return Keystroke(filters, " ".join(words).lstrip("0123456789 "))


def _filters(item: Item, random: Random) -> tuple[tuple[str, str], ...]:
    """One or two that the item passes, as when somebody looks for an item that they remember."""
    known = {
        "status": item.status,
        "type": item.type,
        "priority": item.priority,
        "owner": item.owner and item.owner.username,
        "label": item.labels.values_list("name", flat=True).first(),
    }
    choices = [(field, value) for field, value in known.items() if value]
    return tuple(random.sample(choices, random.randint(1, 2)))

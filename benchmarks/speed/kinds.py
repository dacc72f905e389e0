"""Queries of the kinds that tend to be slow, made from real items."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from string import ascii_lowercase

from benchmarks.speed.keystrokes import plain_words
from search.query.pasting import as_plain_text
from tracker.models import Item

PASTED_WORDS = 60
SORTS = ("created", "updated", "estimate", "comments", "priority", "status", "key")

Items = Sequence[Item]


def words(items: Items) -> Iterator[str]:
    """The first word of each title. Such words are common."""
    return (word for item in items for word in plain_words(item.title)[:1])


def typos(items: Items, random: Random) -> Iterator[str]:
    """A title's first three long words, one of them with two letters swapped."""
    for item in items:
        if long := re.findall("[a-z]{6,}", item.title.lower())[:3]:
            word = long.pop(random.randrange(len(long)))
            at = random.randrange(1, len(word) - 1)
            yield " ".join([*long, word[:at] + word[at + 1] + word[at] + word[at + 2 :], ""])


def negations(items: Items, random: Random) -> Iterator[str]:
    for item in items:
        if len(found := plain_words(item.title)) > 1:
            one, other = random.sample(found, 2)
            yield random.choice((f"NOT {one} ", f"{one} -{other} -status:{item.status} "))


def ranges(items: Items, random: Random) -> Iterator[str]:
    for item in items:
        day = item.created.date()
        yield random.choice((f"created:>{day} ", f"updated:<={day} comments:0..20 "))


def sorts(items: Items, random: Random) -> Iterator[str]:
    """Half of them sort everything."""
    for place, word in enumerate(words(items)):
        columns = (f"{name}-{random.choice(('asc', 'desc'))}" for name in random.sample(SORTS, 3))
        yield f"{word if place % 2 else ''} sort:{','.join(columns)} "


def pastes(items: Items) -> Iterator[str]:
    """With their punctuation, as “search as plain text” leaves them."""
    for item in items:
        if len(found := as_plain_text(item.description).split()) >= PASTED_WORDS:
            yield " ".join(found[:PASTED_WORDS])


def phrases(items: Items, random: Random) -> Iterator[str]:
    """Two to four words in a row, from a title."""
    for item in items:
        found, length = item.title.replace('"', " ").split(), random.randint(2, 4)
        if len(found) >= length:
            start = random.randint(0, len(found) - length)
            yield f'"{" ".join(found[start : start + length])}"'


def phrases_being_typed(items: Items, random: Random) -> Iterator[str]:
    return (phrase[: random.randrange(2, len(phrase))] for phrase in phrases(items, random))


def in_body(items: Items, random: Random) -> Iterator[str]:
    """One to three words in a row from a description, the last of them half typed."""
    for item in items:
        if found := plain_words(item.description):
            start = random.randrange(len(found))
            typed = " ".join(found[start : start + random.randint(1, 3)])
            yield f"in:body {typed[: random.randint(1, len(typed))]}"


def tokens(items: Items, random: Random) -> Iterator[str]:
    """Words joined by punctuation, such as ti.ui.Window, being typed."""
    for item in items:
        if found := re.findall(r"[a-z]+(?:[._/][a-z]+)+", item.description.lower()):
            token = random.choice(found)
            yield token[: random.randint(len(re.split("[._/]", token)[0]) + 2, len(token))]


def common_phrases() -> Iterator[str]:
    pairs = product(("in", "of", "to", "on", "is", "for", "with"), ("the", "a", "this", "it", "an"))
    return (f'"{first} {second}"' for first, second in pairs)


def completions(items: Items, random: Random) -> Iterator[str]:
    for word in words(items):
        field = random.choice(("owner", "label", "milestone"))
        yield random.choice((word[:3], f"{word} {field}:{random.choice(ascii_lowercase)}"))

"""Where some rows have some words, read from the segments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Integers, Mask, distinct, edges_of, ranges
from search.store import terms
from search.store.hashed import LOW_HALF
from search.store.segment import AT_END, AT_START, Segment, hash_of
from search.store.texts import Texts
from search.text.patterns import Pattern
from search.text.words import stem

MOST_READ = 20_000
"""Words of each text."""
SHORTEST_PREFIX = 3
SIEVE = 1 << 17
APART = 1 << 16
"""A position is its text's number times this, plus the word's place in that text."""


class Occurrences(NamedTuple):
    """In order of position. A row's texts are numbered in a run, by field."""

    positions: Integers
    patterns: Integers
    is_exact: Mask
    """Whether it is a whole word, in the pattern's own form."""
    lengths: Integers
    """For each row and field, how many words the text has."""


def find(texts: Texts, rows: Integers, fields: int, patterns: Sequence[Pattern]) -> Occurrences:
    """The rows are ascending. A pattern of several words is taken for a phrase."""
    slots = [[Pattern((w,)) for w in each.words] if each.words[1:] else [each] for each in patterns]
    words = list(dict.fromkeys(word for each in slots for word in each))
    positions, which, is_exact, lengths = _find_words(texts, rows, fields, words)
    if words == patterns:
        return Occurrences(positions, which, is_exact, lengths)
    # A word's first pattern takes its place. Any other, and a phrase, adds places of its own.
    direct = np.full(len(words), -1)
    places, numbers = [], []
    for number, (first, *rest) in enumerate(slots):
        if not rest and direct[words.index(first)] < 0:
            direct[words.index(first)] = number
            continue
        own = np.flatnonzero(which == words.index(first))
        for step, word in enumerate(rest, 1):
            following = np.append(positions[which == words.index(word)], -1)
            wanted = positions.take(own) + step
            own = own[following.take(following[:-1].searchsorted(wanted)) == wanted]
        places.append(own)
        numbers.append(np.full(len(own), number))
    places.append(np.flatnonzero(direct.take(which) >= 0))
    numbers.append(direct.take(which.take(places[-1])))
    order = np.concatenate(places).argsort(kind="stable")
    chosen = np.concatenate(places).take(order)
    return Occurrences(positions[chosen], np.concatenate(numbers)[order], is_exact[chosen], lengths)


def _find_words(texts: Texts, rows: Integers, fields: int, words: list[Pattern]) -> Occurrences:
    """A call to NumPy costs more than its work here, so all the segments are taken at once.

    Their forms are numbered one segment after another for that.
    """
    lengths, nothing = np.zeros(len(rows) * fields, np.intp), np.zeros(0, np.intp)
    located = list(texts.locate(rows, np.full((fields, len(rows)), bool(words))))
    firsts = edges_of(np.array([len(each.segment.forms) for each in located], int)).tolist()
    pieces, numbers = [], [nothing]
    for (segment, own_fields, asked, places), first in zip(located, firsts, strict=False):
        numbers.append(asked * fields + own_fields)
        runs, lengths[numbers[-1]] = segment.first_words(
            own_fields * len(segment.rows) + places, MOST_READ
        )
        if runs:
            pieces.append(np.concatenate(runs) + 2 * first)
    if not pieces:
        return Occurrences(nothing, nothing, nothing > 0, lengths.reshape(-1, fields))
    read, known = (
        np.concatenate(pieces),
        _forms_having([each.segment for each in located], firsts, words),
    )

    sieve = np.zeros((SIEVE, 2), bool)
    sieve[(known >> 16) % SIEVE] = True
    hits = sieve.take(read & 2 * SIEVE - 1).nonzero()[0]
    forms = (read.take(hits) >> 1).astype(np.int64)
    starts = known.searchsorted(forms << 16)
    counts = known.searchsorted(forms + 1 << 16) - starts
    order = np.concatenate(numbers)
    sizes = np.minimum(lengths.take(order), MOST_READ)
    edges = edges_of(sizes).astype(np.intp)
    hits += (order * APART - edges[:-1]).repeat(np.diff(hits.searchsorted(edges)))
    keys = np.sort(hits.repeat(counts) << 16 | known.take(ranges(starts, counts)) & 0xFFFF)
    return Occurrences(keys >> 16, (keys & 0xFFFF) >> 1, keys & 1 == 0, lengths.reshape(-1, fields))


def _forms_having(segments: list[Segment], firsts: list[int], words: list[Pattern]) -> Integers:
    """Ascending numbers: a form, 15 bits for a word that it has, and one set if inexactly."""
    asked = [
        (hash_of(text[: terms.LONGEST]), number << 1 | (text != word.words[0]), word.stemmed)
        for number, word in enumerate(words)
        for text in _keys(word)
    ]
    buckets = [each.hashed_uses.bucket(wanted) for each in segments for wanted, _, _ in asked]
    entries = np.concatenate(buckets)
    places, which = np.divmod(np.arange(len(buckets)).repeat(list(map(len, buckets))), len(asked))
    hashes, tags, is_stemmed = np.array(asked).T.take(which, axis=1)
    uses = (entries & LOW_HALF).astype(np.int64)
    is_wanted = ((entries >> 32).astype(np.int64) == hashes) & (is_stemmed >= uses & 1)
    is_inexact = uses & 7 != (AT_START | AT_END) << 1
    found = [((uses >> 3) + np.take(firsts, places) << 16 | tags | is_inexact)[is_wanted]]
    for number, word in enumerate(words):
        if word.prefix and len(word.words[0]) >= SHORTEST_PREFIX:
            start = terms.word(word.words[0])
            each = [s.uses(s.terms.find(start, prefix=True)) for s in segments]
            forms = (np.concatenate(each) >> 2) + np.repeat(firsts[:-1], list(map(len, each)))
            found.append(forms << 16 | number << 1 | 1)
    known = distinct(np.concatenate(found))
    return known[np.diff(known >> 1, prepend=-1) > 0]


def _keys(word: Pattern) -> Iterator[str]:
    [text] = word.words
    yield text
    if word.stemmed and stem(text) != text:
        yield stem(text)

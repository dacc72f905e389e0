"""Where some rows have some words, read from the segments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Integers, Mask, distinct, edges_of, ranges
from search.store.redis import terms
from search.store.segments.segment import AT_END, AT_START, IS_STEM, Segment, hash_of, sign_of
from search.store.segments.texts import Texts
from search.text.patterns import Pattern
from search.text.stems import stem

WHOLE = AT_START | AT_END
MOST_MARKED = 40_000
"""Words of each text, about as many as a highlighter reads."""
APART = 1 << 16
"""A position is its text's number times this, plus the word's place in that text."""


class Occurrences(NamedTuple):
    """In order of position. A row's texts are numbered in a run, by field."""

    positions: Integers
    words: Integers
    """The place of each one's word among those sought."""
    is_exact: Mask
    """Whether it is a whole word, in the pattern's own form."""
    lengths: Integers
    """For each row and field, how many words the text has."""


def find(
    texts: Texts, rows: Integers, fields: int, words: Sequence[Pattern], most: int
) -> Occurrences:
    """Of single words, in the first `most` words of each text. The rows are ascending."""
    sought, lengths = _Sought(words), np.zeros((len(rows), fields), np.intp)
    numbers, sizes, read = [np.zeros(0, np.intp)], list[int](), 0
    for segment, own, asked, places in texts.locate(rows, np.full(lengths.T.shape, bool(words))):
        forms, whole = segment.first_words(own * len(segment.rows) + places, most)
        sought.look_in(segment, forms, read)
        numbers.append(asked * fields + own)
        sizes += whole
        read += len(forms)
    # Places so far count through the texts end to end, in the order that they were read.
    in_turn = np.concatenate(numbers)
    lengths.put(in_turn, sizes)
    edges = edges_of(np.minimum(lengths.take(in_turn), most)).astype(np.intp)
    hits, tags = sought.found()
    shifts = (in_turn * APART - edges[:-1]).take(edges[1:].searchsorted(hits, "right"))
    keys = np.sort(hits + shifts << 16 | tags)
    keys = keys[np.diff(keys >> 1, prepend=-1) > 0]  # One for each word and place, exact if any is.
    return Occurrences(keys >> 16, (keys & 0xFFFF) >> 1, keys & 1 == 0, lengths)


def forms_found(
    texts: Texts, rows: Integers, fields: int, words: Sequence[Pattern]
) -> dict[Pattern, list[Pattern]]:
    """For each word, those in some ascending rows that have one of its `stems`."""
    hashes = {word: np.array([*map(hash_of, word.stems)]) for word in words}
    signs = np.bitwise_or.reduce(sign_of(np.concatenate([*hashes.values()])))
    found: dict[Pattern, set[str]] = {word: set() for word in words}
    for segment, own, _, places in texts.locate(rows, np.ones((fields, len(rows)), bool)):
        if not len(numbers := (own * len(segment.rows) + places)[segment.is_foreign[own, places]]):
            continue
        forms = distinct(segment.first_words(numbers, MOST_MARKED)[0])
        entries, owners = segment.terms_of(forms, signs)
        for word, wanted in hashes.items():
            having = segment.forms.take(forms.take(owners[np.isin(entries >> 3, wanted)]))
            found[word].update(form.partition("\t")[0] for form in having)
    return {word: [Pattern((each,)) for each in sorted(own)] for word, own in found.items()}


def _form_terms(word: Pattern) -> Iterator[tuple[int, bool]]:
    """Each entry of a segment's `form_terms` that has the word, with whether only inexactly."""
    typed = word.words[0]
    for text in {typed, stem(typed)} if word.stemmed else {typed}:
        hashed = hash_of(text[: terms.LONGEST]) << 3
        for flags in range(2 * IS_STEM if word.stemmed else IS_STEM):
            yield hashed | flags, flags != WHOLE or text != typed
    for foreign in word.stems:
        yield hash_of(foreign) << 3 | IS_STEM | WHOLE, True


class _Sought:
    """Words, as the hashes of their terms. So no segment's vocabulary has to be searched."""

    def __init__(self, words: Sequence[Pattern]) -> None:
        entries = sorted(
            (term, number << 1 | is_inexact)
            for number, word in enumerate(words)
            for term, is_inexact in _form_terms(word)
        )
        self._terms, self._tags = np.array(entries, np.int64).reshape(-1, 2).T.copy()
        self._signs = np.bitwise_or.reduce(sign_of(self._terms >> 3))
        self._prefixes = [(n, word.words[0]) for n, word in enumerate(words) if word.prefix]
        nothing = np.zeros(0, np.intp)
        self._likely: list[tuple[Integers, Integers]] = [(nothing, nothing)]
        self._begun: list[tuple[Integers, int]] = []

    def look_in(self, segment: Segment, forms: Integers, start: int) -> None:
        """`start` is the place of the first of these forms."""
        own, places = segment.terms_of(forms, self._signs)
        self._likely.append((own, places + start))
        for number, prefix in self._prefixes:
            if begun := segment.forms.find(prefix, prefix=True):
                places = ((forms >= begun.start) & (forms < begun.stop)).nonzero()[0]
                self._begun.append((places + start, number << 1 | 1))

    def found(self) -> tuple[Integers, Integers]:
        """The places that have a word, each with its number times two, plus one if inexactly."""
        own, places = (np.concatenate(each) for each in zip(*self._likely, strict=True))
        # Most terms are ruled out by their top bits, which is quicker than searching for each.
        sieve = np.zeros(1 << 16, bool)
        sieve[self._terms >> 16] = True
        likely = sieve.take(own >> 16).nonzero()[0]
        own = own.take(likely)
        starts = self._terms.searchsorted(own)
        repeats = self._terms.searchsorted(own, "right") - starts
        found = [places.take(likely).repeat(repeats), *(some for some, _ in self._begun)]
        tags = [self._tags.take(ranges(starts, repeats))]
        tags += (np.full(len(some), tag) for some, tag in self._begun)
        return np.concatenate(found), np.concatenate(tags)

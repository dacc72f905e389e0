"""Which sets answer a piece of text. Where none does exactly, they narrow down what to read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from search.indexing import phrases, terms
from search.indexing.layout import Layout
from search.query.tree import Match, Text
from search.store.sets import EMPTY, Set, intersection, starting_with, union
from search.text.patterns import Pattern
from search.text.words import stem, tokens

MOST_NARROWED = 24
"""Of a longer phrase or token, the last so many words choose the rows to read."""


class Bounds(NamedTuple):
    sure: Set
    """Rows that match."""
    maybe: Set | None = None
    """All the rows that can, unless `sure` is all of them."""

    @property
    def widest(self) -> Set:
        return self.sure if self.maybe is None else self.maybe


@lru_cache(maxsize=1 << 10)
def patterns(text: Text) -> tuple[Pattern, ...]:
    """What a row needs all of, to match."""
    found = tokens(text.text)
    growing = text.match in (Match.TYPING, Match.PREFIX, Match.QUOTING)
    if text.match in (Match.QUOTED, Match.QUOTING) and found:
        return (Pattern(tuple(chain(*found)), phrase=len(found) > 1, prefix=growing),)
    return tuple(
        Pattern(
            words,
            prefix=growing and place == len(found),
            stemmed=len(words) == 1 and not (text.match is Match.PREFIX and place == len(found)),
        )
        for place, words in enumerate(found, 1)
    )


def any_form(word: str) -> Pattern:
    return Pattern((word,), stemmed=True)


@lru_cache(maxsize=1 << 10)
def bounds(layout: Layout, pattern: Pattern, *, title: bool = False) -> Bounds:
    words = pattern.words
    if len(words) > MOST_NARROWED:
        end = replace(pattern, words=words[-MOST_NARROWED:])
        return Bounds(EMPTY, bounds(layout, end, title=title).widest)
    if pattern.phrase:
        found = _phrase(layout, pattern)
        if title:
            return Bounds(EMPTY, intersection([found.widest, roughly_in_title(layout, pattern)]))
        return found
    if _reach(layout, words, 0) == len(words):
        found_set = _token(layout, words, prefix=pattern.prefix, title=title)
        if len(".".join(words)) >= terms.LONGEST:
            return Bounds(EMPTY, found_set)
        if pattern.stemmed and words[0].isalpha():
            forms = _forms(layout, words[0], title=title, but_itself=pattern.prefix)
            return Bounds(union([found_set, forms]) if pattern.prefix else forms)
        return Bounds(found_set)
    return Bounds(EMPTY, intersection(_overlapping_tokens(layout, pattern, title=title)))


def bounds_within(layout: Layout, pattern: Pattern, texts: Sequence[int]) -> Bounds:
    """In these of the index's texts, or, if there are none, in any."""
    if not any(texts):
        return bounds(layout, pattern, title=bool(texts))

    def narrowed(members: Set, *, surely: bool) -> Set:
        """Only large sets are kept text by text. A row of any other may have it in any text."""
        match members:
            case str(term) if term in layout.large:
                return union(terms.in_text(place, term) for place in texts)
            case ("prefix", start):
                large = layout.large_starting_with(start)
                known = [narrowed(term, surely=surely) for term in large]
                return union(known if surely else [*known, starting_with(start, but=large)])
            case (operation, *operands):
                return (operation, *(narrowed(each, surely=surely) for each in operands))
        return EMPTY if surely else members

    anywhere = bounds(layout, pattern)
    sure, maybe = narrowed(anywhere.sure, surely=True), narrowed(anywhere.widest, surely=False)
    return Bounds(sure, None if maybe == sure else maybe)


def roughly_in_title(layout: Layout, pattern: Pattern) -> Set:
    """The rows whose title has all its words: good enough to rank by, and needs no reading.

    The sets of whole tokens would be closer, but hidden rows help to decide which of them exist.
    """
    if len(pattern.words) == 1:
        return bounds(layout, pattern, title=True).widest
    return intersection(list(_words(layout, pattern, title=True))[-MOST_NARROWED:])


def _token(layout: Layout, words: Sequence[str], *, prefix: bool, title: bool) -> Set:
    term = terms.in_title(terms.token(words)) if title else terms.token(words)
    # A term that is cut short already stands for whatever follows.
    if not prefix or len(".".join(words)) >= terms.LONGEST:
        return term
    return terms.prefix(term) if term in layout.prefixes else starting_with(term)


def _forms(layout: Layout, word: str, *, title: bool, but_itself: bool) -> Set:
    root = stem(word)
    base = terms.in_title(terms.token([root])) if title else terms.token([root])
    if base in layout.stems or stem(root) != root or (but_itself and root == word):
        return terms.inflections(base)
    return union([base, terms.inflections(base)])


def _reach(layout: Layout, words: Sequence[str], start: int) -> int:
    """Where the longest token that starts at this word and has a set ends."""
    end = start + 1
    while end < len(words) and ".".join(words[start:end]) in layout.leads:
        end += 1
    return end


def _overlapping_tokens(layout: Layout, pattern: Pattern, *, title: bool) -> Iterator[Set]:
    words, covered = pattern.words, 0
    for start in range(len(words)):
        if (end := _reach(layout, words, start)) > covered:
            covered, prefix = end, pattern.prefix and end == len(words)
            yield _token(layout, words[start:end], prefix=prefix, title=title)


def _words(layout: Layout, pattern: Pattern, *, title: bool) -> Iterator[Set]:
    for place, word in enumerate(pattern.words, 1):
        prefix = pattern.prefix and place == len(pattern.words)
        yield _token(layout, [word], prefix=prefix, title=title)


def _phrase(layout: Layout, pattern: Pattern) -> Bounds:
    common, words = layout.phrases, pattern.words
    text = " ".join(words)
    if text in common and not pattern.prefix:
        return Bounds(terms.phrase(text))
    parts = list(_words(layout, pattern, title=False))
    whole = len(words) - pattern.prefix
    for start, bucket in enumerate(phrases.bucket_numbers(words)):
        end = start + 2
        pair = " ".join(words[start:end])
        if end > whole:
            buckets = map(terms.bucket, phrases.same_start(bucket, len(words[-1])))
            parts.append(union([*buckets, *map(terms.phrase, common.starting_with(pair))]))
        elif pair in common:
            while end < whole and " ".join(words[start : end + 1]) in common:
                end += 1
            parts.append(terms.phrase(" ".join(words[start:end])))
        else:
            parts.append(terms.bucket(bucket))
    sure = union(map(terms.phrase, common.starting_with(text))) if pattern.prefix else EMPTY
    return Bounds(sure, intersection(parts))

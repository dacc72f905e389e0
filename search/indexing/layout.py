"""Which sets a text belongs in. The layout is fitted to the data at each rebuild.

It only decides which sets are kept ready. Any layout, even an empty one, gives the same matches.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

import orjson

from search.indexing import phrases, terms
from search.indexing.phrases import Phrases
from search.text.words import FIELD_BREAK, chunks, runs, stem, tidy

DENSITY = 256
"""A set with more than one row in this many is a bitmap."""


@dataclass(frozen=True, eq=False)
class Layout:
    size: int = 0
    leads: frozenset[str] = frozenset()
    """Words and tokens so common that each token that continues one has a set."""
    phrases: Phrases = field(default_factory=lambda: Phrases(()))
    prefixes: frozenset[str] = frozenset()
    """The starts of terms that have a set for all their endings."""
    stems: frozenset[str] = frozenset()
    """The terms whose set of inflections has the word itself too, so that one set serves."""
    large: frozenset[str] = frozenset()
    """The terms with too many rows to read for `in:`. They have a set for each text too."""

    @cached_property
    def capacity(self) -> int:
        """Bits in each bitmap. BITOP is only fast on equal lengths, so they leave room to grow."""
        return (self.size + self.size // 16 + 2048) // 256 * 256

    @cached_property
    def largest_set(self) -> int:
        return max(32, self.capacity // DENSITY)

    @cached_property
    def largest_bucket(self) -> int:
        """Only phrases read buckets, so those stay SETs for as long as that takes less memory."""
        return min(self.largest_set * DENSITY // 32, 4_000)

    def is_bitmap(self, term: str, size: int) -> bool:
        """write.lua has the same rule, for sets that grow."""
        if size > self.largest_set:
            return term[0] != "#" or size > self.largest_bucket
        return term[0] == "F"

    def is_outgrown(self, next_number: int) -> bool:
        return next_number > self.capacity - (self.capacity - self.size) // 4

    def text_terms(self, text: str) -> set[str]:
        found: set[str] = set()
        for place, pieces in enumerate(map(chunks, text.split(FIELD_BREAK))):
            words = set(chain.from_iterable(map(self._cached_chunk_terms, set(pieces))))
            own = self._widened(words) | self._phrase_terms(pieces) if pieces else set()
            found.update(own, [terms.in_text(place, term) for term in own & self.large])
            if place == 0:
                found |= self._widened(set(map(terms.in_title, words)))
        return found

    def large_starting_with(self, start: str) -> list[str]:
        return sorted(term for term in self.large if term.startswith(start))

    def moves(self, old: str | None, new: str | None) -> tuple[set[str], set[str]]:
        """The sets that an edited text leaves, and those it joins. It may be in some already.

        No term spans two fields, so those that are unchanged matter only for what they keep.
        """
        if old is None or new is None:
            return self.text_terms(old or ""), self.text_terms(new or "")
        if old == new:
            return set(), set()
        pairs = list(zip(old.split(FIELD_BREAK), new.split(FIELD_BREAK), strict=True))
        before = self.text_terms(FIELD_BREAK.join("" if a == b else a for a, b in pairs))
        after = self.text_terms(FIELD_BREAK.join("" if a == b else b for a, b in pairs))
        if left := before - after:
            left -= self.text_terms(FIELD_BREAK.join(a if a == b else "" for a, b in pairs))
        return left, after - before

    def wider_terms(self, term: str) -> Iterator[str]:
        """The sets of stems and prefixes that hold every row of this one."""
        if term[1:3] == "1:":
            base = term[:3] + stem(term[3:])
            if base != term or base in self.stems:
                yield terms.inflections(base)
        for end in range(terms.last_word_start(term) + 1, len(term) + 1):
            if term[:end] not in self.prefixes:
                break
            yield terms.prefix(term[:end])

    def _widened(self, found: set[str]) -> set[str]:
        return found.union(*map(self._cached_wider_terms, found))

    def _phrase_terms(self, pieces: list[bytes]) -> set[str]:
        stream = phrases.as_stream(b"".join(map(phrases.chunk_codes, pieces)))
        return set(map(self.phrases.term, set(self.phrases.find(stream)[1].tolist())))

    @cached_property
    def _cached_chunk_terms(self) -> Callable[[bytes], list[str]]:
        return lru_cache(maxsize=1 << 14)(lambda chunk: chunk_terms(chunk, self.leads))

    @cached_property
    def _cached_wider_terms(self) -> Callable[[str], tuple[str, ...]]:
        return lru_cache(maxsize=1 << 14)(lambda term: tuple(self.wider_terms(term)))

    def dump(self) -> bytes:
        lists = (self.leads, self.phrases.common, self.prefixes, self.stems, self.large)
        return orjson.dumps([self.size, *map(list, lists)])

    @classmethod
    def load(cls, dumped: bytes) -> Layout:
        size, leads, common, *others = orjson.loads(dumped)
        return cls(size, frozenset(leads), Phrases(common), *map(frozenset, others))


def chunk_terms(chunk: bytes, leads: Container[str]) -> list[str]:
    found = []
    for token in tidy(chunk).decode().split():
        open_leads: list[tuple[int, str]] = []
        for word in token.split("."):
            own, heads, tails = _parts(word)
            found += own
            for count, lead in open_leads:
                found += [f"w{count + 1}:" + f"{lead}.{head}"[: terms.LONGEST] for head in heads]
            longer = [(count + 1, f"{lead}.{heads[0]}") for count, lead in open_leads]
            open_leads = [each for each in longer + tails if each[1] in leads]
    return found


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> tuple[list[str], list[str], list[tuple[int, str]]]:
    """Its terms, the runs that a token may end with, and those that one may start with."""
    lowered = word.lower()
    if word.isascii() and (word.isdigit() or (word.isalpha() and word[1:] == lowered[1:])):
        return [terms.token([lowered])], [lowered], [(1, lowered)]
    spans = runs(word)
    return (
        [terms.WORD + run[: terms.LONGEST] for run in {lowered[a:b] for a, b in spans}],
        [lowered[:end] for start, end in spans if start == 0],
        [(1, lowered[start:]) for start, end in spans if end == len(word)],
    )

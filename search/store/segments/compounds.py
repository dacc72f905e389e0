"""Each pair of neighbouring words in a segment, filed under the one word that the two spell.

So `login` leads to `log in` without trying every place at which it could be cut. The hash is the
word's bytes as a number, modulo a prime, which NumPy can work out for a pair from its two halves.
An entry is a hash above the lengths of the two words. The entries are sorted, and cut into buckets.
"""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise
from typing import Any

import numpy as np

from search.arrays import Integers, distinct, edges_of
from search.store.disk.mapped import MappedFile, runs_of
from search.store.disk.packing import Arrays
from search.store.segments.vocabulary import Vocabulary

PRIME = 3_141_592_661
SCATTER = 2_654_435_761
"""Short words are small numbers, and would all share the first bucket."""
PER_BUCKET = 16
LONGEST_WORD = 30
LONGEST_NUMBER = 4
MOST_CHECKED = 4
ENDINGS = "es"
"""Letters that a hash leaves off the end, so that a plural has that of its singular."""


def to_arrays(vocabulary: Vocabulary, forms: Integers) -> Arrays:
    """`forms` are the numbers of all of a segment's words, in order."""
    words = (form.partition("\t")[0] for form in vocabulary.strings(range(len(vocabulary))))
    described = np.fromiter(map(_describe, words), np.dtype((np.uint64, 4)), len(vocabulary))
    lengths, whole, cut, shifts = np.ascontiguousarray(described.T)
    usable = (lengths > 0).take(forms)
    places = np.flatnonzero(usable[:-1] & usable[1:])
    pairs = distinct(forms.take(places).astype(np.int64) << 32 | forms.take(places + 1))
    first, second = np.divmod(pairs, 1 << 32)
    hashes = _scattered((whole.take(first) * shifts.take(second) + cut.take(second)) % PRIME)
    entries = distinct(hashes << 16 | lengths.take(first) << 8 | lengths.take(second))
    size = len(entries) // PER_BUCKET + 1
    buckets = ((entries >> 16) * size >> 32).astype(np.intp)
    return {"compounds_edges": edges_of(np.bincount(buckets, minlength=size)), "compounds": entries}


class Compounds:
    def __init__(self, source: Arrays | MappedFile) -> None:
        self._entries, self._edges = runs_of(source, "compounds"), source["compounds_edges"]

    def may_have(self, words: tuple[str, ...]) -> bool:
        """False only if these words are never in a row."""
        return all(lengths in self.lengths(wanted) for wanted, lengths in _entries(words))

    def lengths(self, wanted: int) -> list[tuple[int, int]]:
        """Those of the pairs with this hash."""
        place = wanted * (len(self._edges) - 1) >> 32
        bucket = self._entries[self._edges.item(place) : self._edges.item(place + 1)]
        return [(each >> 8 & 255, each & 255) for each in bucket.tolist() if each >> 16 == wanted]


def splits(segments: Iterable[Compounds], word: str) -> list[tuple[str, str]]:
    """The pairs that spell it, or its singular or plural. A few are chance, as hashes collide."""
    wanted = _scattered(_hash(word.rstrip(ENDINGS)))
    forms = _numbers(word)
    lengths = {pair for each in segments for pair in each.lengths(wanted)}
    return sorted((w[:a], w[a:]) for a, b in lengths for w in forms if len(w) == a + b)


def _numbers(word: str) -> set[str]:
    if word.endswith("s"):
        return {word, word[:-1], word.removesuffix("es")}
    return {word, f"{word}es" if word.endswith(("x", "ch", "sh")) else f"{word}s"}


@lru_cache(maxsize=16)
def _entries(words: tuple[str, ...]) -> list[tuple[int, tuple[int, int]]]:
    """Those of the longest few pairs, which are likely to be the rarest."""
    pairs = [pair for pair in pairwise(words) if all(map(_is_filed, pair))]
    pairs = nlargest(MOST_CHECKED, pairs, key=lambda pair: min(map(len, pair)))
    return [(_scattered(_hash(a + b.rstrip(ENDINGS))), (len(a), len(b))) for a, b in pairs]


def _is_filed(word: str) -> bool:
    return word.isascii() and 0 < len(word) <= (LONGEST_WORD if word.isalpha() else LONGEST_NUMBER)


def _describe(word: str) -> tuple[int, int, int, int]:
    """Its length, its hash, that without its ending, and what that does to a hash before it."""
    if not _is_filed(word):
        return 0, 0, 0, 0
    cut = word.rstrip(ENDINGS)
    return len(word), _hash(word), _hash(cut), (1 << 8 * len(cut)) % PRIME


def _hash(word: str) -> int:
    return int.from_bytes(word.encode()) % PRIME


def _scattered(hashes: Any) -> Any:
    """Of one, or of an array."""
    return hashes * SCATTER % (1 << 32)

"""Each pair of neighbouring words in a segment, filed under the one word that the two spell.

So `login` leads to `log in` without trying every place at which it could be cut. The hash is the
word's bytes as a number, modulo a prime, which NumPy can work out for a pair from its two halves.
"""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise

import numpy as np

from search.arrays import Integers, distinct
from search.store import hashed
from search.store.hashed import Hashed
from search.store.packing import Arrays
from search.store.vocabulary import Vocabulary

NAME = "compounds"
PRIME = 3_141_592_661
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
    first, second = pairs >> 32, pairs & hashed.LOW_HALF
    hashes = (whole.take(first) * shifts.take(second) + cut.take(second)) % PRIME
    return hashed.to_arrays(NAME, hashes, lengths.take(first) << 8 | lengths.take(second))


def splits(segments: Iterable[Hashed], word: str) -> list[tuple[str, str]]:
    """The pairs that spell it, or its singular or plural. A few are chance, as hashes collide."""
    wanted = _hash(word.rstrip(ENDINGS))
    forms = {word, f"{word}s", f"{word}es", word.removesuffix("s"), word.removesuffix("es")}
    lengths = {divmod(each, 256) for compounds in segments for each in compounds.get(wanted)}
    return sorted((w[:a], w[a:]) for a, b in lengths for w in forms if len(w) == a + b)


def may_have(compounds: Hashed, words: tuple[str, ...]) -> bool:
    """False only if these words are never in a row."""
    return all(lengths in compounds.get(wanted) for wanted, lengths in _entries(words))


@lru_cache(maxsize=16)
def _entries(words: tuple[str, ...]) -> list[tuple[int, int]]:
    """Those of the longest few pairs, which are likely to be the rarest."""
    pairs = [pair for pair in pairwise(words) if all(map(_is_filed, pair))]
    pairs = nlargest(MOST_CHECKED, pairs, key=lambda pair: min(map(len, pair)))
    return [(_hash(a + b.rstrip(ENDINGS)), len(a) << 8 | len(b)) for a, b in pairs]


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

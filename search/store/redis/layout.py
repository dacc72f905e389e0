"""How one generation keeps its sets in Redis. A rebuild fits this to the data.

The layout decides only what is kept ready. Any layout gives the same matches.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from search.store.redis import terms
from search.store.redis.sets import Set, union
from search.store.redis.terms import Wanted

DENSITY = 256
"""A set with more than one row in this many is a bitmap."""
PACKED_BYTES = 64
"""A set that takes no more to spell out is a field in a bucket, which Redis's defaults pack."""


@dataclass(frozen=True, eq=False)
class Layout:
    size: int = 0
    """How many rows the rebuild found."""
    prefixes: frozenset[str] = frozenset()
    """The starts of terms that have a set for all their endings. Their own starts do too."""

    @cached_property
    def capacity(self) -> int:
        """Bits in each bitmap. BITOP is only fast on equal lengths, so they leave room to grow.

        Redis's allocator has four sizes for each doubling, so the room up to the next is free.
        """
        least = self.size + self.size // 64 + 2048
        step = 1 << least.bit_length() - 3
        return (least // step + 1) * step - 256

    @cached_property
    def largest_set(self) -> int:
        return max(32, self.capacity // DENSITY)

    def is_outgrown(self, rows: int) -> bool:
        return rows > self.capacity - (self.capacity - self.size) // 4

    def kept_prefixes(self, term: str) -> Iterator[str]:
        """The prefixes of a word that are kept ready."""
        for end in range(len(terms.WORD) + 1, len(term) + 1):
            if term[:end] not in self.prefixes:
                break
            yield terms.prefix(term[:end])

    def set_of(self, wanted: Sequence[Wanted]) -> Set:
        """The rows that have any of these."""
        return union(self._starting_with(term) if prefix else term for term, prefix in wanted)

    def _starting_with(self, start: str) -> Set:
        return terms.prefix(start) if start in self.prefixes else ("prefix", start)

"""What can be asked of Redis: sets of row numbers, and ways to combine them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Set = str | int | tuple[Any, ...]
"""A term, something that the request shares, or an operation followed by its operands."""

EMPTY: Set = ("or",)


def union(sets: Iterable[Set]) -> Set:
    return ("or", *sets)


def intersection(sets: Iterable[Set]) -> Set:
    """Of one set or more."""
    return ("and", *sets)


def complement(inside: Set) -> Set:
    return ("not", inside)


def starting_with(term: str) -> Set:
    """The union of every term in the vocabulary that starts so."""
    return ("prefix", term)


@dataclass(slots=True)
class Request:
    sets: list[Set] = field(default_factory=list)
    """To have the members of."""
    ranks: list[Set] = field(default_factory=list)
    """To know, for each member of the first of `sets`, whether it is in them."""
    counts: list[Set] = field(default_factory=list)
    """To have the sizes of."""
    shared: list[Set] = field(default_factory=list)
    bitmaps: list[bytes] = field(default_factory=list)

    def share(self, shared: Set) -> Set:
        """The same set, worked out once however often it is used."""
        self.shared.append(shared)
        return len(self.shared)

    def attach(self, bitmap: bytes) -> Set:
        """A set that the worker has, and Redis has not."""
        self.bitmaps.append(bitmap)
        return self.share(("bits", len(self.bitmaps)))

"""What can be asked of Redis: sets of row numbers, and ways to combine them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from search.arrays import Mask

Set = str | int | tuple[Any, ...]
"""A term, something that the request shares, or an operation followed by its operands."""

EMPTY: Set = ("or",)
MOST_LISTED = 100


def union(sets: Iterable[Set]) -> Set:
    return _combined("or", sets)


def intersection(sets: Iterable[Set]) -> Set:
    """Of one set or more."""
    return _combined("and", sets)


def complement(inside: Set) -> Set:
    return ("not", inside)


def _combined(operation: str, sets: Iterable[Set]) -> Set:
    listed = tuple(sets)
    return listed[0] if len(listed) == 1 else (operation, *dict.fromkeys(listed))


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

    def reserve(self) -> int:
        """A set that the worker has, and Redis has not. `attach` gives it its members."""
        self.shared.append(EMPTY)
        return len(self.shared)

    def attach(self, reserved: int, members: Mask) -> None:
        if np.count_nonzero(members) <= MOST_LISTED:
            self.shared[reserved - 1] = ("list", tuple(map(str, members.nonzero()[0].tolist())))
        else:
            self.bitmaps.append(np.packbits(members).tobytes())
            self.shared[reserved - 1] = ("bits", len(self.bitmaps))

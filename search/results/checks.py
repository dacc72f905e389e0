"""Read the texts of those rows that the sets leave in doubt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from search.arrays import Integers, Mask
from search.results.mirror import Mirror
from search.store import reader
from search.store.sets import Set
from search.text.patterns import Pattern
from search.text.words import FIELD_BREAK


@dataclass(eq=False)
class Check:
    pattern: Pattern
    texts: Sequence[int]
    """Which of the index's texts to look in. If there are none, then in any."""
    doubtful: Set
    _read_at: dict[int, int] = field(default_factory=dict)
    _matches: set[int] = field(default_factory=set)

    def matches(self, length: int) -> Mask:
        mask = np.zeros(length, bool)
        mask[list(self._matches)] = True
        return mask

    def unread(self, rows: Integers, changed_at: Mapping[int, int]) -> list[int]:
        return [row for row in rows.tolist() if self._read_at.get(row, -1) < changed_at.get(row, 0)]

    def note(self, row: int, text: str, version: int) -> None:
        self._read_at[row] = version
        if self.texts:
            fields = text.split(FIELD_BREAK)
            text = FIELD_BREAK.join([fields[place] for place in self.texts])
        if self.pattern.occurs_in(text):
            self._matches.add(row)
        else:
            self._matches.discard(row)


class Reading:
    """The texts to read after one reply. Planned under the mirror's lock, and done outside it."""

    def __init__(self, mirror: Mirror, doubts: Mapping[Check, Integers]) -> None:
        self._keys, self._version = mirror.keys, mirror.version
        self.wanted: defaultdict[int, list[Check]] = defaultdict(list)
        for check, rows in doubts.items():
            for row in check.unread(rows, mirror.changed_at):
                self.wanted[row].append(check)
        self._pks = mirror.columns.keys(np.array(list(self.wanted), np.int64))

    def do(self) -> None:
        for row, document in reader.read_records(self._keys, self._pks):
            for check in self.wanted.pop(row, ()):
                check.note(row, document.text, self._version)
        for row, checks in self.wanted.items():  # Deleted meanwhile.
            for check in checks:
                check.note(row, FIELD_BREAK * max(check.texts, default=0), self._version)

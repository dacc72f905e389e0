"""The sort menu. Each control carries the whole order that choosing it gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from search.query.tree import Sort

# Each column's name, and what its ascending and descending orders are called.
COLUMNS = {
    "updated": ("Updated", "oldest first", "newest first"),
    "created": ("Created", "oldest first", "newest first"),
    "priority": ("Priority", "lowest first", "critical first"),
    "status": ("Status", "new first", "closed first"),
    "comments": ("Comments", "fewest first", "most first"),
    "estimate": ("Estimate", "smallest first", "largest first"),
    "key": ("Key", "lowest first", "highest first"),
}
ASCENDING_AT_FIRST = ("status", "key")


@dataclass(frozen=True)
class Chosen:
    name: str
    direction: str
    descending: bool
    flipped: str
    removed: str


@dataclass(frozen=True)
class Offered:
    name: str
    alone: str
    added: str


@dataclass(frozen=True)
class Order:
    columns: tuple[Sort, ...]
    ranked: bool

    @property
    def default(self) -> str:
        return "Best match" if self.ranked else "Recently updated"

    @property
    def summary(self) -> str:
        return ", ".join(COLUMNS[column.field][0] for column in self.columns) or self.default

    @property
    def chosen(self) -> list[Chosen]:
        return [self._chosen(column) for column in self.columns]

    @property
    def offered(self) -> list[Offered]:
        unused = (Sort(f, f not in ASCENDING_AT_FIRST) for f in COLUMNS if not self.uses(f))
        return [
            Offered(COLUMNS[column.field][0], _text([column]), _text([*self.columns, column]))
            for column in unused
        ]

    def uses(self, field: str) -> bool:
        return any(column.field == field for column in self.columns)

    def _chosen(self, column: Sort) -> Chosen:
        name, *directions = COLUMNS[column.field]
        opposite = Sort(column.field, not column.descending)
        return Chosen(
            name,
            directions[column.descending],
            column.descending,
            flipped=_text(opposite if each == column else each for each in self.columns),
            removed=_text(each for each in self.columns if each != column),
        )


def _text(columns: Iterable[Sort]) -> str:
    return ",".join(f"{field}-{'desc' if descending else 'asc'}" for field, descending in columns)

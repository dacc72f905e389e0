"""The sort menu. Each control carries the whole order that choosing it gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from search.query.tree import Sort
from tracker.fields import FIELDS
from tracker.fields.base import Field
from tracker.views.search.rows import SHOWN

_DATES_FIRST = sorted(FIELDS.values(), key=lambda field: field.kind != "moment")
# Each column's name, and what its ascending and descending orders are called.
COLUMNS = {
    **{field.filter: (field.label, *field.orders) for field in _DATES_FIRST if field.orders},
    "comments": ("Comments", "fewest first", "most first"),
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

    @property
    def number(self) -> Field | None:
        """The number that rows show in place of their comments, when sorted by one."""
        return next(
            (each for each in SHOWN if each.kind == "number" and self.uses(each.filter)), None
        )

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

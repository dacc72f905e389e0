"""The sort menu. Each control carries the whole order that choosing it gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from search.query.grammar import Grammar
from search.query.tree import Is, Range, Sort
from search.searcher import Results
from tracker.fields import FIELDS

_DATES_FIRST = sorted(FIELDS.values(), key=lambda field: field.kind != "moment")
# Each column's name, and what its ascending and descending orders are called.
COLUMNS = {
    **{field.filter: (field.label, *field.orders) for field in _DATES_FIRST if field.orders},
    "comments": ("Comments", "fewest first", "most first"),
    "duplicates": ("Duplicates", "fewest first", "most first"),
    "key": ("Key", "lowest first", "highest first"),
}
DATES = {"closed": "closed", "closer": "closed", "resolution": "closed", "created": "created"}
"""The date that rows show when the query has one of these filters."""
DESCENDING_AT_FIRST = ("newest first", "critical first", "largest first", "most first")
CUSTOM_ORDERS = {
    "date": ("earliest first", "latest first"),
    "number": ("smallest first", "largest first"),
    "name": ("A to Z", "Z to A"),
}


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
    grammar: Grammar
    asked: str = "updated"
    """The date that the query asks about."""

    @cached_property
    def _names(self) -> dict[str, tuple[str, ...]]:
        grammar = self.grammar
        kinds = dict.fromkeys(grammar.dates, "date") | dict.fromkeys(grammar.numbers, "number")
        return COLUMNS | {
            name: (grammar.title(name), *CUSTOM_ORDERS[kinds.get(name, "name")])
            for name in grammar.sorts
            if name not in COLUMNS
        }

    @property
    def default(self) -> str:
        return "Best match" if self.ranked else "Recently updated"

    @property
    def summary(self) -> str:
        return ", ".join(self._names[column.field][0] for column in self.columns) or self.default

    @property
    def chosen(self) -> list[Chosen]:
        return [self._chosen(column) for column in self.columns]

    @property
    def offered(self) -> list[Offered]:
        unused = (
            Sort(f, names[2] in DESCENDING_AT_FIRST)
            for f, names in self._names.items()
            if not self.uses(f) and f not in self.grammar.former
        )
        return [
            Offered(self._names[column.field][0], _text([column]), _text([*self.columns, column]))
            for column in unused
        ]

    @property
    def moment(self) -> str:
        """The date that rows show."""
        return next(
            (each for each in ("updated", "closed", "created") if self.uses(each)), self.asked
        )

    def uses(self, field: str) -> bool:
        return any(column.field == field for column in self.columns)

    def _chosen(self, column: Sort) -> Chosen:
        name, *directions = self._names[column.field]
        opposite = Sort(column.field, not column.descending)
        return Chosen(
            name,
            directions[column.descending],
            column.descending,
            flipped=_text(opposite if each == column else each for each in self.columns),
            removed=_text(each for each in self.columns if each != column),
        )


def order_of(results: Results, grammar: Grammar) -> Order:
    clauses = (each for each in results.query.clauses if isinstance(each, Range | Is))
    dates = [DATES[each.field] for each in clauses if each.field in DATES]
    asked = min(dates, default="updated")  # A closing comes first, and then a creation.
    return Order(results.query.sort, results.has_words, grammar, asked)


def _text(columns: Iterable[Sort]) -> str:
    return ",".join(f"{field}-{'desc' if descending else 'asc'}" for field, descending in columns)

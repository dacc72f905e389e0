"""The fields that a query may name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from search.query.tree import Node

KEYWORDS = ("is", "no", "has", "in", "sort", "group")
NAME = r"[^\W\d][\w-]{0,63}"
"""What may stand before a filter's colon."""
SHORTEST_SLIP, LONG_SLIP = 4, 7


@dataclass(frozen=True, eq=False)
class Grammar:
    lookups: Mapping[str, tuple[str, ...]]
    """Each lookup field, with its choices, or with none if it takes any value."""
    derived: tuple[str, ...] = ()
    """They take any value as well, but have no counts."""
    numbers: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    sorts: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    shorthands: Mapping[str, Node] = field(default_factory=dict)
    """What each value of `is:` stands for."""
    titles: Mapping[str, str] = field(default_factory=dict)
    costs: Mapping[str, int] = field(default_factory=dict)
    """How many filters each derived one counts as."""
    former: frozenset[str] = frozenset()
    """The names that fields no longer have. They work, but are not offered."""

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return (*self.lookups, *self.derived, *self.numbers, *self.dates)

    def is_derived(self, name: str) -> bool:
        """Also true of a derived date or number, which is not among `derived`."""
        return name in self.costs

    def title(self, name: str) -> str:
        """A field's name as a heading."""
        return self.titles.get(name) or re.sub("[_-]", " ", name).capitalize()

    def offered(self, names: Iterable[str]) -> list[str]:
        """Those of these fields, or of these orders, that menus and completions list."""
        return [name for name in names if name.partition("-")[0] not in self.former]

    def field_named(self, name: str) -> str | None:
        name = name.lower()
        name = self.aliases.get(name, name)
        return name if name in KEYWORDS or name in self.fields else None

    def field_like(self, name: str) -> str | None:
        """The field or the scope that a name is a slip of, or the start of."""
        name = name.lower()
        for each in (
            (*self.fields, *self.aliases, *self.scopes, "sort", "group")
            if len(name) >= SHORTEST_SLIP
            else ()
        ):
            if each.startswith(name) or OSA.distance(name, each) <= 1 + (len(name) >= LONG_SLIP):
                return self.aliases.get(each, each)
        return None

    def choices(self, name: str) -> tuple[str, ...]:
        """Every value that a field or keyword takes; none if it takes any."""
        match name:
            case "is":
                return tuple(self.shorthands)
            case "no" | "has":
                return self.fields
            case "in":
                return self.scopes
            case "group":
                return self.groups
            case "sort":
                return tuple(f"{sort}-{way}" for sort in self.sorts for way in ("desc", "asc"))
        return self.lookups.get(name, ())


def simplify(value: str) -> str:
    """`In progress`, `in-progress` and `in_progress` name the same choice."""
    return re.sub(r"[\s_-]", "", value.casefold())


def nearest(value: str, options: Iterable[str]) -> str | None:
    found = process.extractOne(
        value[:100],
        list(options),
        scorer=OSA.normalized_similarity,
        processor=str.casefold,
        score_cutoff=0.3,
    )
    return found[0] if found else None

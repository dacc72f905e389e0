"""How a model describes itself to the engine. Each `path` is spelt as in `values_list`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import chain
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model
from django.dispatch import Signal
from xxhash import xxh3_64_hexdigest

from search.query.grammar import Grammar
from search.query.tree import Node

FORMAT = 4
"""Raise this with any change to what is stored for a text. Older indexes then rebuild."""


@dataclass(frozen=True)
class Text:
    """Words to find. An index's first text is its title, where a match counts for more."""

    name: str
    path: str
    _: KW_ONLY
    scope: bool = True
    """Whether `in:` may name it."""
    without: tuple[str, ...] = ()
    """The keys to leave out, where the path leads to a JSON object."""


@dataclass(frozen=True)
class Lookup:
    """Values to filter and count by, whatever their case. A flag is `true`, or has no value."""

    name: str
    path: str | tuple[str, ...]
    _: KW_ONLY
    choices: tuple[str, ...] = ()
    """Every value that it can have, in ascending order."""
    aliases: tuple[str, ...] = ()
    worded: bool = False
    """Whether a value's words find its rows too. Unlike in a text, only whole and as spelt."""
    resolve: Callable[[str, Any], Iterable[str]] | None = None
    """Given a value as typed and the viewer, the values that it stands for.

    The viewer is shown the first, and any other only if they can see a row that has it.
    """


@dataclass(frozen=True)
class Number:
    """A number to compare, sort by and sum. A path to many rows gives how many there are."""

    name: str
    path: str
    _: KW_ONLY
    hidden: bool = False
    """Whether it is for sorts and shortcuts alone, and unknown to query text."""


@dataclass(frozen=True)
class Date(Number):
    pass


Field = Text | Lookup | Number

indexes: dict[str, "Index"] = {}
touched = Signal()
"""Sent by an index, with `pks` and `paths`, when it is told that those rows have changed."""


@dataclass(eq=False)
class Index:
    """Declare one in an installed app's `search_index.py`, and it is kept current from then on."""

    name: str
    model: type[Model]
    fields: Sequence[Field]
    _: KW_ONLY
    guard: str | None = None
    """The lookup whose value decides who may see a row."""
    secret: str | None = None
    """A lookup. A row with any value in it is seen only by those cleared for its guard."""
    recency: str | None = None
    """The date that orders equally good matches, latest first."""
    origin: str | None = None
    """The date that similar rows tend to have close to each other."""
    duplicate_of: str | None = None
    """A number: the primary key of the row that a row duplicates, which then ranks beside it."""
    sorts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What `sort:` offers besides numbers and dates, each with the fields that it sorts by."""
    shorthands: Mapping[str, Node] = field(default_factory=dict)
    """What each value of `is:` stands for."""
    shortcut: Callable[[str, bool], Node | None] | None = None
    """Given a word and whether it is the only one, the rows that it names. Those come first."""
    runtime_fields: Callable[[], Iterable[Lookup | Number]] | None = None
    """Gives the fields that users have defined. Call `upkeep.fields_changed` when they change."""
    runtime_paths: tuple[str, ...] = ()
    """The columns that those may read. They are watched from the start."""

    def __post_init__(self) -> None:
        if self.secret and not self.guard:
            raise ImproperlyConfigured("An index with a secret needs a guard to be cleared for.")
        self.texts = [each for each in self.fields if isinstance(each, Text)]
        self.signature = _signature(FORMAT, [(t.name, t.path, t.without) for t in self.texts])
        """Changes whenever the texts would have to be read again."""
        self.watched_paths = [*chain(*map(paths, self.fields)), *self.runtime_paths]
        self.fields_version: str | None = None
        self._named_sorts = dict(self.sorts)
        self.define(())
        indexes[self.name] = self

    def define(self, runtime_fields: Iterable[Lookup | Number]) -> None:
        """Work out all that follows from the lookups, numbers and dates."""
        valued = [each for each in (*self.fields, *runtime_fields) if not isinstance(each, Text)]
        self.lookups = {each.name: each for each in valued if isinstance(each, Lookup)}
        self.measures = {each.name: each for each in valued if isinstance(each, Number)}
        self.valued: Sequence[Lookup | Number] = valued
        self.signatures = {each.name: signature_of(each) for each in valued}
        shown = [each for each in self.measures.values() if not each.hidden]
        self.numbers = tuple(each.name for each in shown if not isinstance(each, Date))
        self.dates = tuple(each.name for each in shown if isinstance(each, Date))
        self.sorts = {name: (name,) for name in self.dates + self.numbers} | self._named_sorts
        self.worded = tuple(name for name, each in self.lookups.items() if each.worded)
        # Lookups with few values, each of which many rows have.
        self.broad = tuple(n for n, each in self.lookups.items() if each.choices or n == self.guard)
        self.grammar = Grammar(
            lookups={name: each.choices for name, each in self.lookups.items()},
            numbers=self.numbers,
            dates=self.dates,
            scopes=tuple(text.name for text in self.texts if text.scope),
            sorts=tuple(self.sorts),
            aliases={alias: name for name, each in self.lookups.items() for alias in each.aliases},
            shorthands=self.shorthands,
        )

    def text_places(self, names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(n for n, text in enumerate(self.texts) if text.name in names) if names else ()

    def touch(self, pks: Iterable[Any], paths: Iterable[str] = ()) -> None:
        """Index these rows again, as after raw SQL: whole, or what lies along these paths."""
        touched.send(self, pks=pks, paths=paths)


def signature_of(field: Field) -> str:
    return _signature(type(field).__name__, field.path)


def _signature(*parts: object) -> str:
    return xxh3_64_hexdigest(repr(parts).encode())


def paths(field: Field) -> tuple[str, ...]:
    return (field.path,) if isinstance(field.path, str) else field.path

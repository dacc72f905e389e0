"""How a model describes itself to the engine. Each `path` is spelt as in `values_list`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model
from django.dispatch import Signal
from more_itertools import map_reduce
from xxhash import xxh3_64_hexdigest

from search.memo import Memo
from search.query.grammar import Grammar
from search.query.tree import Is, Node

FORMAT = 8
"""Raise this with any change to what is stored for a text. Older indexes then rebuild."""


@dataclass(frozen=True)
class Text:
    """Words to find. An index's first text is its title, where a match counts for more."""

    name: str
    path: str | tuple[str, ...]
    _: KW_ONLY
    scope: bool = True
    """Whether `in:` may name it."""
    without: tuple[str, ...] = ()
    """The keys to leave out, where the path leads to a JSON object."""


@dataclass(frozen=True, kw_only=True)
class _Valued:
    """What lookups, numbers and dates share."""

    hidden: bool = False
    """Whether it is for sorts and shortcuts alone, and unknown to query text."""
    title: str = ""
    """Its name as a heading, where capitalizing the name would be wrong."""
    within: str | None = None
    """For a run-time field, the value of the guard that a viewer must see to know of it."""
    moved_to: str = ""
    """For a field's former name, the path that the rows `within` now have its values at."""


@dataclass(frozen=True)
class Lookup(_Valued):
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
    shorthands: Mapping[str, Callable[[Any], Iterable[tuple[str, str]]]] = field(
        default_factory=dict
    )
    """Values that stand for others, such as `@current` for each project's running sprint.

    The function is given the viewer, and gives pairs: a value of the guard, such as a project,
    and the value that is meant there.
    """


@dataclass(frozen=True)
class Number(_Valued):
    """A number to compare, sort by and sum. A path to many rows gives how many there are."""

    name: str
    path: str


@dataclass(frozen=True)
class Date(Number):
    pass


@dataclass(frozen=True)
class Day(Date):
    """A day of the calendar, which is the same in every time zone."""


@dataclass(frozen=True)
class Derived:
    """A filter with no column, because it follows from others or depends on who asks."""

    name: str
    meaning: Callable[[Any, Any], Node] | None = None
    """Given its `Is` or `Range` and the viewer, the tree that it stands for."""
    _: KW_ONLY
    is_date: bool = False
    cost: int = 1
    """How many filters each use counts as, towards the limit on a query."""
    values: Callable[[Any], Iterable[tuple[Any, str]]] | None = None
    """Given the viewer, each row's key with each of its values, in ascending order of those.

    With this it also completes, sorts and groups.
    """
    counts: Callable[[Any], Iterable[tuple[Any, int]]] | None = None
    """In place of `meaning`, for a number to compare, sort by and sum.

    Given the viewer, each row's key with its count. Other rows have 0.
    """


class Rename(NamedTuple):
    """A lookup's value whose old name still finds it, in the rows with one value of the guard."""

    within: str
    field: str
    old: str
    new: str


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
    languages: str | None = None
    """The path to the codes of the languages that a row may be in. With none, it may be in any."""
    sorts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What `sort:` offers besides numbers and dates, each with the fields that it sorts by."""
    shorthands: Mapping[str, Node | Callable[[Any], Node]] = field(default_factory=dict)
    """What each value of `is:` stands for. A function is given the viewer."""
    derived: Sequence[Derived] = ()
    shortcut: Callable[[str, bool], Node | None] | None = None
    """Given a word and whether it is the only one, the rows that it names. Those come first."""
    runtime_fields: Callable[[], Iterable[Lookup | Number]] | None = None
    """Gives the fields that users have defined. Call `upkeep.fields_changed` when they change."""
    runtime_paths: tuple[str, ...] = ()
    """The columns that those may read. They are watched from the start."""
    renamed_values: Callable[[], Iterable[Rename]] = tuple
    """Asked whenever `runtime_fields` is."""

    def __post_init__(self) -> None:
        if self.secret and not self.guard:
            raise ImproperlyConfigured("An index with a secret needs a guard to be cleared for.")
        self.texts = [each for each in self.fields if isinstance(each, Text)]
        self.title_and_body = self.texts[:2]
        """The texts that say what a row is about, and which language it is in."""
        self.signature = _signature(
            FORMAT, [(t.name, t.path, t.without) for t in self.texts], self.languages
        )
        """Changes whenever the texts would have to be read again."""
        named = [self.languages] if self.languages else []
        self._language_paths = (*chain(*map(paths, self.title_and_body)), *named)
        self.watched_paths = [*chain(*map(paths, self.fields)), *named, *self.runtime_paths]
        self.fields_version: str | None = None
        self.derivations = {each.name: each for each in self.derived}
        self.define()
        indexes[self.name] = self

    def define(
        self, runtime_fields: Iterable[Lookup | Number] = (), renames: Iterable[Rename] = ()
    ) -> None:
        """Work out all that follows from the lookups, numbers and dates."""
        declared = [each for each in (*self.fields, *runtime_fields) if not isinstance(each, Text)]
        self._named = map_reduce(declared, lambda each: each.name)
        stored = {name: _stored(some) for name, some in self._named.items()}
        self.valued: Sequence[Lookup | Number] = list(chain(*stored.values()))
        self.lookups = {each.name: each for each in self.valued if isinstance(each, Lookup)}
        self.measures = {each.name: each for each in self.valued if isinstance(each, Number)}
        self.moved = {
            name: moved
            for name, some in self._named.items()
            if (moved := {each.within: each.moved_to for each in some if each.moved_to})
        }
        """For each former name of a field, its path by the value of the guard."""
        self.signatures = {
            name: _signature(
                [(type(each).__name__, each.path) for each in some], self.moved.get(name)
            )
            for name, some in stored.items()
        }
        self.renames = map_reduce(
            renames,
            lambda each: each.field,
            reducefunc=lambda some: map_reduce(some, lambda each: each.old.casefold()),
        )
        """By field and case-folded old name."""
        self.worded = tuple(name for name, each in self.lookups.items() if each.worded)
        # Lookups with few values, each of which many rows have.
        self.broad = tuple(n for n, each in self.lookups.items() if each.choices or n == self.guard)
        self._guards = frozenset(each.within for each in declared if each.within)
        self._grammars = Memo(most=64)
        self.grammar = self.grammar_for(None)

    def renames_of(self, asked: Is, viewer: Any = None) -> list[Rename]:
        """Those whose old name it asks for in full. A prefix would let one spell that name out.

        A shorthand is like an old name of each value that it stands for.
        """
        if not asked.value or asked.prefix:
            return []
        field, name = asked.field, asked.value.casefold()
        if field in self.lookups and (meant := self.lookups[field].shorthands.get(name)):
            return [Rename(within, field, name, value) for within, value in meant(viewer)]
        return self.renames.get(field, {}).get(name, [])

    def paths_read(self, field: Field) -> tuple[str, ...]:
        """Its own, and those that say a text's languages, or where a former name's values are."""
        if isinstance(field, Text):
            return (*paths(field), *self._language_paths)
        if field.name not in self.moved:
            return paths(field)
        guard = self.lookups[str(self.guard)]
        return (*paths(field), *self.moved[field.name].values(), *paths(guard))

    def grammar_for(self, within: Collection[str] | None) -> Grammar:
        """What a viewer who sees these values of the guard may name."""
        seen = self._guards if within is None else self._guards.intersection(within)
        return self._grammars(seen, lambda: self._grammar({None, *seen}))

    def _grammar(self, seen: Collection[str | None]) -> Grammar:
        known = [[each for each in some if each.within in seen] for some in self._named.values()]
        shown = [each for some in known for each in _stored(some)[:1] if not each.hidden]
        lookups = [each for each in shown if isinstance(each, Lookup)]
        # A run-time field keeps a name that was taken for a derived filter after it was defined.
        derived = [each for each in self.derived if all(each.name != own.name for own in shown)]
        listed = tuple(each.name for each in derived if each.values)
        counted = tuple(each.name for each in derived if each.counts)
        sorted_by = (each.name for each in shown if isinstance(each, Number) or each.within)
        return Grammar(
            lookups={each.name: each.choices for each in lookups},
            derived=tuple(each.name for each in derived if each.meaning and not each.is_date),
            numbers=(*(each.name for each in shown if type(each) is Number), *counted),
            dates=(
                *(each.name for each in shown if isinstance(each, Date)),
                *(each.name for each in derived if each.is_date),
            ),
            scopes=tuple(text.name for text in self.texts if text.scope),
            sorts=tuple(dict.fromkeys((*sorted_by, *self.sorts, *counted))),
            groups=(*(each.name for each in lookups), *listed),
            aliases={alias: each.name for each in lookups for alias in each.aliases},
            shorthands={
                name: Is("is", name) if callable(each) else each
                for name, each in self.shorthands.items()
            },
            titles={each.name: each.title for each in chain(*known) if each.title},
            costs={each.name: each.cost for each in derived},
            former=frozenset(
                some[0].name for some in known if some and all(each.moved_to for each in some)
            ),
        )

    def text_places(self, names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(n for n, text in enumerate(self.texts) if text.name in names) if names else ()

    def touch(self, pks: Iterable[Any], paths: Iterable[str] = ()) -> None:
        """Index these rows again, as after raw SQL: whole, or what lies along these paths."""
        touched.send(self, pks=pks, paths=paths)


def _stored(namesakes: Sequence[Lookup | Number]) -> list[Lookup | Number]:
    """Run-time fields of one name are one field. If their kinds differ, that is a lookup.

    A measure is then kept beside it, for the viewers who know of one kind only.
    """
    kinds = {type(each): each for each in namesakes}
    if len(kinds) < 2:
        return list(kinds.values())
    *_, measure = (kinds[kind] for kind in (Number, Date, Day) if kind in kinds)
    return [Lookup(measure.name, measure.path, within=measure.within), measure]


def _signature(*parts: object) -> str:
    return xxh3_64_hexdigest(repr(parts).encode())


def paths(field: Field) -> tuple[str, ...]:
    return (field.path,) if isinstance(field.path, str) else field.path

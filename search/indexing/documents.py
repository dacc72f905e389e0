"""Read rows from SQL, as the engine sees them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import lru_cache
from operator import add, itemgetter
from typing import Any, NamedTuple

from django.db.models import JSONField, Model

from search.query.ranges import microseconds
from search.schema import Date, Field, Index, Lookup, Number, Text, paths
from search.store.redis.feed import Key
from search.text import languages
from search.text.languages import Content
from search.text.words import VALUE_BREAK, without_breaks

Found = defaultdict[Any, list[Any]]
_EMPTY = Content(b"", ())
"""Half of all texts are, and one object is sent to another process only once."""
"""For each primary key, the values at one path."""


class Run(list[Key]):
    """Keys that are neighbours in the database. Rows that have come between them are read too."""


class Route(NamedTuple):
    """Where a path leads."""

    column: str
    """Spelt with its fields' own names, and without any keys into JSON."""
    json_keys: tuple[str, ...]
    to_many: str
    """Its start, up to where it fans out. Empty if it leads to one value."""


def steps(model: type[Model], path: str) -> Iterator[tuple[str, type[Model], Any]]:
    """Each field along a path, with the path to its model, and that model."""
    before: list[str] = []
    for name in path.split("__"):
        field: Any = model._meta.pk if name == "pk" else model._meta.get_field(name)
        yield "__".join(before), model, field
        if isinstance(field, JSONField):
            break
        before.append(field.name)
        model = field.related_model


@lru_cache(maxsize=1 << 10)
def route(model: type[Model], path: str) -> Route:
    fields = [field for _, _, field in steps(model, path)]
    names = [field.name for field in fields]
    depth = next((n for n, f in enumerate(fields, 1) if f.one_to_many or f.many_to_many), 0)
    return Route("__".join(names), tuple(path.split("__")[len(names) :]), "__".join(names[:depth]))


def is_count(index: Index, measure: Number) -> bool:
    return bool(route(index.model, measure.path).to_many)


def is_affected(index: Index, field: Field, changed: Collection[str]) -> bool:
    """Whether any of its paths is among these, or goes through one. "" stands for all."""
    columns = (route(index.model, path).column + "__" for path in index.paths_read(field))
    return "" in changed or any(
        each.startswith(f"{path}__") for each in columns for path in changed
    )


def as_key(pk: Any) -> Key:
    return pk if isinstance(pk, int) else str(pk)


def all_keys(index: Index) -> list[Key]:
    return list(map(as_key, index.model._base_manager.order_by("pk").values_list("pk", flat=True)))


def read_values(
    index: Index, keys: Sequence[Key], fields: Sequence[Lookup | Number]
) -> dict[Key, list[Any]]:
    """For each row that exists, in the order of keys: a lookup's values, or a number or None."""
    pks, found = _read(index, keys, fields)
    columns: list[Iterable[Any]] = []
    for field in fields:
        first, *others = (found[path] for path in paths(field))
        if moved := index.moved.get(field.name):
            first = first.copy()
            for pk, (guard, *_) in found[paths(index.lookups[str(index.guard)])[0]].items():
                if guard in moved:
                    first[pk] = found[moved[guard]][pk]
        if isinstance(field, Lookup):
            values: Iterable[list[Any]] = map(first.__getitem__, pks)
            for each in others:
                values = map(add, values, map(each.__getitem__, pks))
            columns.append(map(_spelt, values))
        elif is_count(index, field):
            columns.append([float(len(first[pk])) for pk in pks])
        else:
            columns.append([_measure(field, first[pk][0]) if first[pk] else None for pk in pks])
    return {as_key(pk): values for pk, *values in zip(pks, *columns, strict=True)}


def read_texts(
    index: Index, keys: Sequence[Key], texts: Sequence[Text]
) -> dict[Key, list[Content]]:
    """For each row that exists. Its title and body say which languages all of them are in."""
    pks, found = _read(index, keys, texts)

    def column(text: Text) -> list[bytes]:
        own = [found[path] for path in paths(text)]
        return [_joined([v for each in own for v in each.get(pk, ())], text.without) for pk in pks]

    columns = {text: column(text) for text in {*index.title_and_body, *texts}}
    heads, wanted = (
        zip(*map(columns.__getitem__, some), strict=True) for some in (index.title_and_body, texts)
    )
    contents = {}
    for pk, head, own in zip(pks, heads, wanted, strict=True):
        named = [*_strings(found[index.languages][pk])] if index.languages else []
        known = languages.of_report(*map(languages.start_of, head), named=named)
        contents[as_key(pk)] = [
            Content(utf8, languages.of_values(utf8, known, named)) if utf8 else _EMPTY
            for utf8 in own
        ]
    return contents


def _read(
    index: Index, keys: Sequence[Key], fields: Sequence[Field]
) -> tuple[list[Any], dict[str, Found]]:
    """One query for each relation. A row that appears between two has its own change waiting."""
    routes = {
        path: route(index.model, path) for field in fields for path in index.paths_read(field)
    }
    chosen = {"pk__range": (keys[0], keys[-1])} if isinstance(keys, Run) else {"pk__in": keys}
    rows = index.model._base_manager.filter(**chosen)
    pks: list[Any] = []
    found: dict[str, Found] = {path: defaultdict(list) for path in routes}
    for relation in dict.fromkeys(["", *(each.to_many for each in routes.values())]):
        here = {path: each for path, each in routes.items() if each.to_many == relation}
        names = list(dict.fromkeys(each.column for each in here.values()))
        order = ("pk", f"{relation}__pk") if relation else ("pk",)
        table = list(rows.order_by(*order).values_list("pk", *names))
        pks = pks if relation else [row[0] for row in table]
        for path, (column, json_keys, _) in here.items():
            place, values = names.index(column) + 1, found[path]
            pairs: Iterable[tuple[Any, Any]] = map(itemgetter(0, place), table)
            if json_keys:
                pairs = [(pk, each) for pk, value in pairs for each in _within(value, json_keys)]
            for pk, value in pairs:
                if value is not None and value != "":
                    values[pk].append(value)
    return pks, found


def _within(value: Any, keys: Sequence[str]) -> list[Any]:
    """What JSON has under these keys. A list is several values."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return [
        each.encode(errors="replace").decode() if isinstance(each, str) else each  # Surrogates.
        for each in (value if isinstance(value, list) else [value])
    ]


def _spelt(values: list[Any]) -> list[str]:
    if not values or (len(values) == 1 and isinstance(values[0], str)):
        return values
    return sorted({"true" if each is True else str(each) for each in values if each is not False})


def _joined(values: list[Any], without: tuple[str, ...]) -> bytes:
    if not values:
        return b""
    if without:
        values = [each for value in values for key, each in value.items() if key not in without]
    return VALUE_BREAK.join(map(without_breaks, _strings(values))).encode(errors="replace")


def _strings(values: Iterable[Any]) -> Iterator[str]:
    """A JSON field's values are text too."""
    for value in values:
        if isinstance(value, (dict, list)):
            yield from _strings(value.values() if isinstance(value, dict) else value)
        elif value is not None:
            yield str(value)


def _measure(field: Number, value: Any) -> float | None:
    """None if JSON has something else there."""
    try:
        if isinstance(value, str) and isinstance(field, Date):
            value = (datetime if "T" in value else date).fromisoformat(value)
        if isinstance(value, datetime):
            return microseconds(value)
        if isinstance(value, date):
            return microseconds(datetime.combine(value, time(12), UTC))  # That day in most zones.
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None

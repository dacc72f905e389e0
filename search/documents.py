"""Read rows from SQL, as the engine sees them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Model

from search.query.ranges import microseconds
from search.schema import Index, paths
from search.text.folding import fold
from search.text.words import FIELD_BREAK, VALUE_BREAK, without_breaks

Key = int | str
"""A primary key, as JSON can hold it."""


class Row(NamedTuple):
    """What is filtered, counted and sorted. Both lists are in the order of the index's fields."""

    key: Key
    values: list[list[str]]
    measures: list[float | None]
    length: int


class Document(NamedTuple):
    row: Row
    text: str
    """Every text, folded, with breaks between them."""


def load(index: Index, pks: Sequence[Any]) -> list[Document]:
    """Those of the rows that exist, in the order of their keys. One query for each relation."""
    rows = index.model._base_manager.filter(pk__in=pks)
    found: dict[Any, defaultdict[str, list[Any]]] = {}
    for relation, columns in _queries(index).items():
        order = ("pk", f"{relation}__pk") if relation else ("pk",)
        for pk, *values in rows.order_by(*order).values_list("pk", *columns):
            if not relation:
                found[pk] = defaultdict(list)
            # A row that appeared between two queries has a change of its own waiting.
            for path, value in zip(columns, values if pk in found else (), strict=False):
                if value is not None and value != "":
                    found[pk][path].append(value)
    return [_document(index, pk, values) for pk, values in found.items()]


def steps(model: type[Model], path: str) -> Iterator[tuple[str, type[Model], Any]]:
    """Each field along a path, with the path to its model, and that model."""
    names = path.split("__")
    for depth, name in enumerate(names):
        field: Any = model._meta.pk if name == "pk" else model._meta.get_field(name)
        yield "__".join(names[:depth]), model, field
        model = field.related_model


@cache
def relation_to_many(model: type[Model], path: str) -> str:
    """The start of the path up to where it fans out, or "" if it leads to one value."""
    for before, _, field in steps(model, path):
        if field.one_to_many or field.many_to_many:
            return f"{before}__{field.name}" if before else field.name
    return ""


def is_count(index: Index, measure: str) -> bool:
    return bool(relation_to_many(index.model, index.measures[measure].path))


@cache
def _queries(index: Index) -> dict[str, list[str]]:
    queries: dict[str, list[str]] = {"": []}
    for path in dict.fromkeys(path for field in index.fields for path in paths(field)):
        queries.setdefault(relation_to_many(index.model, path), []).append(path)
    return queries


def _document(index: Index, pk: Any, found: defaultdict[str, list[Any]]) -> Document:
    text = FIELD_BREAK.join(
        VALUE_BREAK.join(without_breaks(fold(text)) for text in _strings(found[field.path]))
        for field in index.texts
    )
    values = [
        sorted({_spelt(each) for path in paths(field) for each in found[path] if each is not False})
        for field in index.lookups.values()
    ]
    measures = [
        float(len(found[field.path]))
        if is_count(index, field.name)
        else next(map(_measure, found[field.path]), None)
        for field in index.measures.values()
    ]
    return Document(Row(pk if isinstance(pk, int) else str(pk), values, measures, len(text)), text)


def _spelt(value: Any) -> str:
    return "true" if value is True else str(value)


def _strings(value: Any) -> Iterator[str]:
    """A JSON field's values are text too."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)


def _measure(value: Any) -> float:
    if isinstance(value, datetime):
        return microseconds(value)
    if isinstance(value, date):
        return microseconds(datetime.combine(value, time(12), UTC))  # That day in most zones.
    return float(value)

"""Count the matches that have each value."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Integers
from search.matching.resolution import ResolvedQuery
from search.query.tree import selection
from search.store.columns import Columns
from search.store.lookups import Lookups
from search.text.folding import fold

MOST = 0.6
"""With such a share of all rows, it is quicker to count the others."""


class FacetValue(NamedTuple):
    value: str | None
    count: int  # type: ignore[assignment]
    selected: bool = False


Facets = dict[str, list[FacetValue]]


def tally(columns: Columns, rows: Integers, fields: Sequence[str]) -> Integers:
    """For each value of these fields, how many of the rows have it."""
    groups = {columns.lookups.group_of(field): field for field in fields}.values()
    if len(rows) < MOST * columns.size:
        return _tally(columns, rows, groups)
    left_out = np.ones(columns.size, bool)
    left_out[rows] = False
    whole = columns.remember(
        tuple(groups), lambda: _tally(columns, np.arange(columns.size), groups)
    )
    return whole - _tally(columns, left_out.nonzero()[0], groups)


def _tally(columns: Columns, rows: Integers, fields: Iterable[str]) -> Integers:
    codes = [columns.codes(field).take(rows) for field in fields]
    return columns.lookups.count(np.concatenate(codes, dtype=np.intp))


def listed(
    columns: Columns,
    resolved: ResolvedQuery,
    fields: Sequence[str],
    matches: Integers,
    wider: Mapping[str, Integers],
    size: int,
) -> Facets:
    """`wider` has, for each field with a selection, the matches as they would be without it."""
    lookups = columns.lookups
    counts = tally(columns, matches, fields)
    for field, rows in wider.items():
        own = lookups.order.fields == lookups.names.index(field)
        np.copyto(counts, tally(columns, rows, [field]), where=own)
    found = largest(lookups, counts, fields, size)
    for field in fields:
        none = lookups.number(field, None)
        if none is not None and (unset := FacetValue(None, int(counts[none]))).count:
            found[field] += [unset] if unset not in found[field] else []
    for field in wider:
        found[field] = with_selected(found[field], lookups, counts, resolved, field)
    return found


def largest(lookups: Lookups, counts: Integers, fields: Sequence[str], size: int) -> Facets:
    """One sort orders the values of all fields: by field, then by count, then by name."""
    order = lookups.order
    present = (counts != 0).nonzero()[0]
    keys = (order.fields.take(present) + 1 << 56) - (counts.take(present) << 26)
    keys |= order.places.take(present)
    keys.sort()
    edges = keys.searchsorted(np.arange(len(lookups.names) + 1) << 56).tolist()
    found = {}
    for field in fields:
        start, end = edges[lookups.names.index(field) :][:2]
        found[field] = [
            FacetValue(order.spellings[key & 0x3FFFFFF], -(key >> 26) & 0x3FFFFFFF)
            for key in keys[start : min(start + size, end)].tolist()
        ]
    return found


def by_value(lookups: Lookups, counts: Integers, field: str) -> dict[str, int]:
    own = np.flatnonzero((lookups.order.fields == lookups.names.index(field)) & (counts != 0))
    found = zip(own.tolist(), counts.take(own).tolist(), strict=True)
    return {value: count for number, count in found if (value := lookups.spellings[number])}


def with_selected(
    values: list[FacetValue],
    lookups: Lookups,
    counts: Integers,
    resolved: ResolvedQuery,
    field: str,
) -> list[FacetValue]:
    shown = {each.value and each.value.casefold(): each for each in values}
    picks = filter(None, map(selection, resolved.query.clauses))
    for typed in (value for name, picked in picks if name == field for value in picked):
        numbers = (lookups.number(field, value) for value in resolved.values(field, typed))
        found = [(lookups.spellings[n], int(counts[n])) for n in numbers if n is not None]
        # A value with no visible rows stays as it was typed, so it gives nothing away.
        for value, count in [each for each in found if each[1]] or [(typed, 0)]:
            shown[value and value.casefold()] = FacetValue(value, count, selected=True)
    return sorted(shown.values(), key=lambda each: -each.count)


def containing(lookups: Lookups, counts: Integers, field: str, text: str) -> list[FacetValue]:
    """The values with this text in them: first those that start with it, then the largest.

    Case and accents are ignored, as they are in words.
    """
    text = fold(text).casefold()
    values = largest(lookups, counts, [field], len(counts))[field]
    places = {each: fold(each.value or "").casefold().find(text) for each in values}
    return sorted((each for each in values if places[each] >= 0), key=lambda each: places[each] > 0)

"""Count the matches that have each value."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Integers
from search.matching.context import Context
from search.matching.resolution import ResolvedQuery
from search.query.tree import Is, selection
from search.store.columns import Columns
from search.store.columns.lookups import Lookups
from search.text.folding import fold


class FacetValue(NamedTuple):
    value: str | None
    count: int  # type: ignore[assignment]
    selected: bool = False


Facets = dict[str, list[FacetValue]]


def tally(columns: Columns, rows: Integers, fields: Sequence[str]) -> Integers:
    """For each value of these fields, how many of the rows have it."""
    groups = {columns.lookups.group_of(field): field for field in fields}.values()
    codes = np.concatenate([columns.codes(field).take(rows) for field in groups], dtype=np.intp)
    return columns.lookups.merged(columns.lookups.count(codes))


def tally_filters(context: Context, rows: Integers, fields: Sequence[str]) -> Integers:
    """The same, but as a filter counts: a name that is in use also finds what once had it."""
    columns = context.reader.columns
    counts = tally(columns, rows, fields)
    for field in fields:
        for name in context.index.renames.get(field, ()):
            for number in filter(counts.item, columns.lookups.numbers(field, name)):
                counts[number] += _count_meant(context, rows, field, name)
    return counts


def _count_meant(context: Context, rows: Integers, field: str, name: str | None) -> int:
    """How many of the rows have a value that a former name or a shorthand stands for."""
    renames = context.index.renames_of(Is(field, name), context.viewer.user)
    return int(context.reader.columns.renamed(renames).take(rows).sum()) if renames else 0


def listed(
    context: Context,
    resolved: ResolvedQuery,
    fields: Sequence[str],
    matches: Integers,
    wider: Mapping[str, Integers],
    size: int,
) -> Facets:
    """`wider` has, for each field with a selection, the matches as they would be without it."""
    lookups = context.reader.columns.lookups
    counts = tally_filters(context, matches, fields)
    for field, rows in wider.items():
        own = lookups.order.fields == lookups.names.index(field)
        np.copyto(counts, tally_filters(context, rows, [field]), where=own)
    found = largest(lookups, counts, fields, size)
    for field in fields:
        for none in filter(counts.item, lookups.numbers(field, None)):
            unset = FacetValue(None, counts.item(none))
            found[field] += [unset] if unset not in found[field] else []
    for field, rows in wider.items():
        shown = {each.value and each.value.casefold(): each for each in found[field]}
        for each in selected(context, resolved, field, rows, counts):
            shown[each.value and each.value.casefold()] = each
        found[field] = sorted(shown.values(), key=lambda each: -each.count)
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


def selected(
    context: Context, resolved: ResolvedQuery, field: str, rows: Integers, counts: Integers
) -> Iterator[FacetValue]:
    """The values that the query picks, with their `counts` among these rows."""
    lookups = context.reader.columns.lookups
    picks = filter(None, map(selection, resolved.query.clauses))
    for typed in (value for name, picked in picks if name == field for value in picked):
        values = resolved.values(field, typed)
        found = [n for value in values for n in lookups.numbers(field, value) if counts[n]]
        yield from (FacetValue(lookups.spellings[n], counts.item(n), True) for n in found)
        # A value with no visible rows stays as it was typed, so it gives nothing away.
        if not found:
            yield FacetValue(typed, _count_meant(context, rows, field, typed), True)


def containing(lookups: Lookups, counts: Integers, field: str, text: str) -> list[FacetValue]:
    """The values with this text in them: first those that start with it, then the largest.

    Case and accents are ignored, as they are in words.
    """
    text = fold(text).casefold()
    values = largest(lookups, counts, [field], len(counts))[field]
    places = {each: fold(each.value or "").casefold().find(text) for each in values}
    return sorted((each for each in values if places[each] >= 0), key=lambda each: places[each] > 0)

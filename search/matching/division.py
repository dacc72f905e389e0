"""Rows paired with their values of one field, for grouping and sorting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from search.arrays import Floats, Integers
from search.matching.context import Context


class Division(NamedTuple):
    """A row with several values is in several pairs. One with none is paired with None."""

    places: Integers
    """Where each pair's row stands among the rows that were divided."""
    values: Integers
    """The number of each pair's value. Numbers ascend as the values do, with None last."""
    spellings: Sequence[str | None]


def divide(context: Context, rows: Integers, field: str) -> Division:
    columns, derived = context.reader.columns, context.index.derivations.get(field)
    if not (derived and derived.values):
        codes = columns.codes(field).take(rows)
        return Division(*columns.lookups.pairs(field, codes), columns.lookups.order.spellings)
    given = list(derived.values(context.viewer.user))
    numbers = {value: n for n, value in enumerate(dict.fromkeys(value for _, value in given))}
    row_of = columns.numbers([key for key, _ in given])
    pairs = [(row_of[key], numbers[value]) for key, value in given if key in row_of]
    paired, values = np.array(pairs, np.intp).reshape(-1, 2).T
    place_of = np.full(len(columns), -1)
    place_of[rows] = np.arange(len(rows))
    places = place_of.take(paired)
    places, values = places[places >= 0], values[places >= 0]
    rest = np.delete(np.arange(len(rows)), places)
    none = np.full(len(rest), len(numbers))
    return Division(np.append(places, rest), np.append(values, none), [*numbers, None])


def least_values(context: Context, field: str) -> Floats:
    """For every row, the number of its first value, or NaN."""
    size = context.reader.columns.size
    places, values, spellings = divide(context, np.arange(size), field)
    least = np.full(size, np.nan)
    np.fmin.at(least, places, np.where(values < len(spellings) - 1, values, np.nan))
    return least

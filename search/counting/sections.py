"""The matches divided by a field, with the first rows of each part."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from search.arrays import Floats, Integers
from search.counting.aggregates import Group, groups
from search.matching import ordering
from search.matching.context import Context
from search.matching.division import divide
from search.query.tree import Sort


class Sectioning(NamedTuple):
    choose: Callable[[list[Group]], Mapping[str | None, int]]
    """Given every group, how many rows are wanted of which values."""
    by: str | None = None
    """The field to divide by, where the query has no `group:`."""
    of: str | None = None
    """The number to sum."""


class Sections(NamedTuple):
    by: str
    groups: list[Group]
    """All of them, in the order of their values."""
    pks: dict[str | None, list[Any]]
    """The first rows of those that were chosen."""


def find(
    context: Context, rows: Integers, scores: Floats | None, sort: Sequence[Sort], asked: Sectioning
) -> Sections:
    by, columns = str(asked.by), context.reader.columns
    division = divide(context, rows, by)
    found = groups(context, rows, division, asked.of)
    wanted = asked.choose(found)
    # A stable sort of small integers takes linear time.
    values = division.values.astype(np.min_scalar_type(len(division.spellings)))
    places = division.places.take(values.argsort(kind="stable"))
    page = partial(ordering.page, context.index, columns, sort=ordering.sort_keys(context, sort))
    pks, end = {}, 0
    for group in found:
        start, end = end, end + group.count
        if group.value in wanted:
            own = places[start:end]
            own_scores = None if scores is None else scores.take(own)
            first = page(rows.take(own), own_scores, wanted=range(wanted[group.value]))
            pks[group.value] = columns.keys(first)
    return Sections(by, found, pks)

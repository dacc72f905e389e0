"""A row that is marked as a duplicate brings its original with it."""

import math
from collections.abc import Callable
from itertools import chain, compress

import numpy as np

from search.arrays import Integers, Mask
from search.matching.context import Context


def of(context: Context, rows: Integers) -> dict[int, int]:
    """The original of each row that has one, whether or not the viewer may see it."""
    field, columns = context.index.duplicate_of, context.reader.columns
    with context.reader.lock:
        if not (field and columns.is_filled(field)):
            return {}
        keys = zip(rows.tolist(), columns.measure(field).take(rows).tolist(), strict=True)
        marked = {row: int(key) for row, key in keys if not math.isnan(key)}
        numbers = columns.numbers(list(marked.values()))
    return {row: numbers[key] for row, key in marked.items() if key in numbers}


def beside(
    rows: Integers, originals: dict[int, int], allow: Callable[[Integers], Mask]
) -> Integers:
    """With each allowed original right after its duplicate, unless it comes earlier."""
    if not originals:
        return rows
    allowed = dict(compress(originals.items(), allow(np.array(list(originals.values())))))
    pairs = ((row, allowed.get(row, row)) for row in rows.tolist())
    return np.array(list(dict.fromkeys(chain(*pairs))))

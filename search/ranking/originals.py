"""A row that is marked as a duplicate brings its original with it."""

import numpy as np

from search.arrays import Integers
from search.matching.context import Context


def of(context: Context, rows: list[int]) -> dict[int, int]:
    """The original of each row that has one, whether or not the viewer may see it."""
    if not (field := context.index.duplicate_of):
        return {}
    columns = context.reader.columns
    with context.reader.lock:
        if not columns.is_filled(field):
            return {}
        keys = columns.measure(field).take(rows)
        marked = {rows[place]: int(keys[place]) for place in np.flatnonzero(~np.isnan(keys))}
        numbers = columns.numbers(list(marked.values()))
    return {row: numbers[key] for row, key in marked.items() if key in numbers}


def beside(rows: list[int], originals: dict[int, int], allowed: Integers) -> list[int]:
    """With each allowed original right after its duplicate, unless it comes earlier."""
    kept = set(np.intersect1d(list(originals.values()), allowed).tolist()) if originals else set()
    followed = (each for row in rows for each in (row, *kept & {originals.get(row)}))
    return list(dict.fromkeys(followed))

"""Streams the items that a query matches, as JSON Lines or CSV."""

from collections.abc import Iterator, Sequence
from datetime import UTC, tzinfo
from typing import Any

import orjson
from more_itertools import chunked

from tracker import permissions
from tracker.exports import csv_format
from tracker.exports.item_format import records
from tracker.models.people import Viewer
from tracker.search_index import searcher_for

CONTENT_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv; charset=utf-8"}
CHUNK = 250
MOST_PARAMETERS = 10_000  # in one SQL statement


def export(
    viewer: Viewer | None, query: str, form: str, zone: tzinfo = UTC, **options: Any
) -> Iterator[bytes]:
    """The search runs at once, so that its errors come before the first byte.

    A `viewer` of None is the terminal, which sees everything. `options` are for the search.
    """
    if not query.strip():
        # Taking everything out must work when search does not.
        return _chunks(viewer, _in_key_order(viewer), form)
    results = searcher_for(viewer, timezone=zone).search(query, limit=None, **options)
    pks = list(results.pks)
    if not (results.query.sort or results.has_words):
        pks = _in_key_order(viewer, set(pks))
    return _chunks(viewer, pks, form)


def _in_key_order(viewer: Viewer | None, only: set[int] | None = None) -> list[int]:
    items = permissions.visible_items(viewer)
    if only is not None and len(only) <= MOST_PARAMETERS:
        items = items.filter(pk__in=only)
    # Sorted here because databases disagree on where an underscore goes.
    keys = items.values_list("project__key", "number", "pk").iterator()
    return [pk for _, _, pk in sorted(key for key in keys if only is None or key[2] in only)]


def _chunks(viewer: Viewer | None, pks: Sequence[int], form: str) -> Iterator[bytes]:
    if form == "csv":
        yield csv_format.header().encode()
    for chunk in chunked(pks, CHUNK):
        # Access is checked for each chunk, and an item may have been deleted since the search.
        yield b"".join(_line(record, form) for record in records(chunk, viewer))


def _line(record: dict[str, Any], form: str) -> bytes:
    return csv_format.row(record).encode() if form == "csv" else orjson.dumps(record) + b"\n"

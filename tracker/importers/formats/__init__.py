"""Reads a file's bytes as rows of cells or as JSON values, within the import limits."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tracker.importers.formats import csv, json, xlsx
from tracker.importers.formats.files import File, Sheet
from tracker.importers.report import UnreadableFile

NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"SQLite f")


@contextmanager
def opened(file: File, encoding: str) -> Iterator[list[Sheet] | IO[str]]:
    """A table's sheets, or JSON's text. The content tells which, as files get misnamed."""
    if file.starts_with(xlsx.SIGNATURE):
        with xlsx.sheets(file) as sheets:
            yield sheets
    elif file.starts_with(*NOT_TEXT):
        raise UnreadableFile("This is not JSON, CSV or xlsx. Save a spreadsheet as xlsx or CSV.")
    else:
        text = io.TextIOWrapper(file.content, encoding, newline="")
        try:
            yield text if json.is_json(text, file.name) else csv.sheets(text)
        finally:
            text.detach()

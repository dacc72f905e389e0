"""Items as CSV that is safe to open in a spreadsheet, and that imports back unchanged."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any, Literal

import orjson

COLUMNS = (
    *("key", "title", "type", "status", "priority", "owner", "reporter", "labels", "milestone"),
    *("estimate", "created", "updated", "description", "comments", "original"),
)
# What a spreadsheet would run as a formula. Text that already starts with the guard is guarded
# again, so that taking one guard off always gives the text back.
FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")


def header() -> str:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    return "\ufeff" + _line(COLUMNS)


def row(record: dict[str, Any]) -> str:
    cells = record | {"labels": _line(record["labels"], csv.QUOTE_MINIMAL).removesuffix("\r\n")}
    for name in ("comments", "original"):
        cells[name] = orjson.dumps(record[name]).decode() if record.get(name) else None
    return _line(guard("" if cells[name] is None else str(cells[name])) for name in COLUMNS)


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """GitLab, Linear and Jira guard their cells the same way."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _line(cells: Iterable[str], quoting: Literal[0, 1] = csv.QUOTE_ALL) -> str:
    """Every cell is quoted, so that a spreadsheet that splits at semicolons starts no new cell."""
    line = io.StringIO()
    csv.writer(line, quoting=quoting).writerow(cells)
    return line.getvalue()

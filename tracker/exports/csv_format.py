"""Items as CSV that is safe to open in a spreadsheet, and that imports back unchanged."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

import orjson

from tracker.exports.item_format import EXPORTED

_FIRST = ("key", "title", *(field.name for field in EXPORTED if not field.sparse))
# Newer fields are sparse, and come last so that no column ever moves.
COLUMNS = (
    *dict.fromkeys(
        (*_FIRST, "comments", "original", "markup", *(field.name for field in EXPORTED))
    ),
)
# What a spreadsheet would run as a formula. Text that already starts with the guard is guarded
# again, so that taking one guard off always gives the text back.
FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")


def header() -> str:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    return "\ufeff" + _line(COLUMNS)


def row(record: dict[str, Any]) -> str:
    return _line(guard(_cell(record.get(name))) for name in COLUMNS)


def _cell(value: object) -> str:
    match value:
        case None | []:
            return ""
        case [str(), *_] as names:
            return _list(names)
        case list() | dict() | bool():
            return orjson.dumps(value).decode()
    return str(value)


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """GitLab, Linear and Jira guard their cells the same way."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _line(cells: Iterable[str]) -> str:
    """Every cell is quoted, so that a spreadsheet that splits at semicolons starts no new cell.

    `csv.writer` would go through long texts a character at a time.
    """
    return '"' + '","'.join(cell.replace('"', '""') for cell in cells) + '"\r\n'


def _list(names: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(str, names))
    return line.getvalue().removesuffix("\r\n")

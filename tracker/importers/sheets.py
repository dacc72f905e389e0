"""The rows of a CSV file or a workbook, as lists of text with their line numbers."""

import csv
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

import openpyxl
from openpyxl.utils.escape import unescape

from tracker import limits
from tracker.importers.files import check_size, lines_of, size_of, too_long
from tracker.importers.report import UnreadableFile

Cells = list[str]
Rows = Iterator[tuple[int, Cells | csv.Error]]

SEPARATORS = ",;\t|"

csv.field_size_limit(limits.IMPORT_ROW_LENGTH)


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, or the text split at one separator."""

    rows: Callable[[], Rows]
    separator: str = ""
    title: str = ""


def csv_sheets(text: IO[str]) -> list[Sheet]:
    """The last leaves lines whole, for a plain list of titles, where nobody quotes a comma."""
    return [Sheet(partial(_csv_rows, text, each), each) for each in (*SEPARATORS, "\x1f")]


def _csv_rows(text: IO[str], separator: str) -> Rows:
    start = length = 0

    def lines() -> Iterator[str]:
        nonlocal length
        for line in lines_of(text):
            if (length := length + len(line)) > limits.IMPORT_ROW_LENGTH:
                raise too_long(start)
            yield line

    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        start, length = reader.line_num + 1, 0
        try:
            yield start, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield start, error


@contextmanager
def worksheets(file: IO[bytes]) -> Iterator[list[Sheet]]:
    with _workbook_errors():
        parts = zipfile.ZipFile(file).infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise UnreadableFile(
                "This is not a workbook. Unpack an archive; save a spreadsheet as xlsx or CSV."
            )
        # zipfile never unpacks more than the size that a part declares.
        check_size(sum(part.file_size for part in parts), size_of(file))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    try:
        yield [
            Sheet(partial(_worksheet_rows, sheet), title=sheet.title)
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        ]
    finally:
        book.close()


def _worksheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut rows off
    with _workbook_errors():
        for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if line > limits.IMPORT_ROWS:
                raise UnreadableFile(f"It has more than {limits.IMPORT_ROWS:,} rows.")
            yield line, [_as_text(value) for value in row]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unescape(str(value))


@contextmanager
def _workbook_errors() -> Iterator[None]:
    """openpyxl lets through whatever its zip and XML parsers raise."""
    try:
        yield
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError),
        *(LookupError, ValueError, TypeError, RuntimeError),
    ) as error:
        raise UnreadableFile(f"The workbook is damaged: {error}.") from error

"""Reads a workbook's visible sheets as rows of cells."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from tracker import limits
from tracker.importers.formats.files import BLOCK, Allowance, File, Rows, Sheet, check_size
from tracker.importers.report import UnreadableFile

SIGNATURE = b"PK\x03\x04"
NEVER_PARSED = re.compile(r"xl/(calcChain|pivotCache/|media/)")
SHEET_TAG = re.compile(rb"[<:]sheet\s")


@contextmanager
def sheets(file: File) -> Iterator[list[Sheet]]:
    with _workbook_errors():
        _measure(zipfile.ZipFile(file.content), Allowance(file.size))
        book = openpyxl.load_workbook(
            file.content, read_only=True, data_only=True, keep_links=False
        )
    with closing(book):
        allowance = Allowance(file.size)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield [Sheet(partial(_rows, sheet, allowance), title=sheet.title) for sheet in visible]


def _measure(archive: zipfile.ZipFile, allowance: Allowance) -> None:
    """Refuses XML that openpyxl would take long over, since it has no limits of its own."""
    parts = [part for part in archive.infolist() if not NEVER_PARSED.match(part.filename)]
    if not any(part.filename.startswith("xl/") for part in parts):
        raise UnreadableFile(
            "This is not a workbook. Unpack an archive; save a spreadsheet as xlsx or CSV."
        )
    check_size(sum(part.file_size for part in parts))  # zipfile unpacks no more than is declared
    sheets = held = 0
    for part in parts:
        with archive.open(part) as stream:
            while block := stream.read(BLOCK):
                allowance.spend(len(block), tags := block.count(b"<"))
                sheets += len(SHEET_TAG.findall(block))
                # Only rows and shared strings are let go one by one.
                held = 0 if b"row>" in block or b"si>" in block else held + tags
                if held > limits.IMPORT_ROW_PARTS:
                    raise UnreadableFile("It has too many styles, merges or cells in one row.")
    if sheets > min(limits.IMPORT_SHEETS, len(parts)):
        raise UnreadableFile(f"It lists {sheets:,} sheets. Save the one with the items by itself.")


def _rows(sheet: Any, allowance: Allowance) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut rows off
    with _workbook_errors():
        for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if line > limits.IMPORT_ROWS:
                raise UnreadableFile(f"It has more than {limits.IMPORT_ROWS:,} rows.")
            if row:
                # Any number of cells can share one long string, and empty ones take no room.
                allowance.spend(sum(len(v) for v in row if type(v) is str), cells=len(row))
                yield line, ["" if value is None else _as_text(value) for value in row]


def _as_text(value: object) -> str:
    return unescape(str(int(value) if isinstance(value, float) and value.is_integer() else value))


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

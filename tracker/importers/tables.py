"""The one reader for tables, whichever tracker or spreadsheet they come from."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC

from django.core.exceptions import ValidationError

from tracker.importers.columns import Columns, Header
from tracker.importers.dates import Dates
from tracker.importers.layout import Layout
from tracker.importers.options import Options
from tracker.importers.records import Row
from tracker.importers.report import Column, Place, Report, UnreadableFile
from tracker.importers.sheets import Cells, Sheet

ACCOUNT_ID = re.compile(r"[0-9a-f]{24}|\w{2,8}:[0-9a-f-]{36}(:[0-9a-f-]{36})?")


def table_rows(
    name: str, sheets: list[Sheet], options: Options, report: Report
) -> Iterator[tuple[Place, Row, Dates]]:
    columns = Columns(options.columns)
    header = columns.find_header(sheets)
    in_utc = any("(utc)" in each.lower() for each in header.names)
    dates = Dates(UTC if in_utc else options.timezone, options.date_order)
    examples, accounts = _survey(header, dates)
    fields = columns.assign(header.names, examples)
    _describe(name, header, fields, examples, report)
    if others := [sheet.title for sheet in sheets if sheet.title != header.sheet.title]:
        report.notes.append(
            f"{name}: read the sheet {header.sheet.title}, and left out {', '.join(others)}."
        )
    if "title" not in fields:
        raise UnreadableFile(
            "No column is known to hold the title. Map one to it (--map 'COLUMN=title')."
        )
    layout = Layout(header, fields, accounts)
    for line, cells in _body(header):
        place = Place(name, line)
        try:
            row = layout.read(_fitted(cells, header))
        except ValidationError as error:
            report.refuse(place, error.messages[0])
        else:
            yield place, row, dates


def _body(header: Header) -> Iterator[tuple[int, Cells | csv.Error]]:
    """The rows below the header, less empty ones and the headers of exports joined to this one."""
    for line, cells in header.sheet.rows():
        if line > header.line and (
            isinstance(cells, csv.Error) or (any(map(str.strip, cells)) and cells != header.names)
        ):
            yield line, cells


def _fitted(cells: Cells | csv.Error, header: Header) -> Cells:
    if isinstance(cells, csv.Error):
        raise ValidationError(f"Its quotation marks do not pair up ({cells}).")
    width, separator = len(header.names), header.sheet.separator
    if separator and any(map(str.strip, cells[width:])):
        if width == 1:  # a plain list of titles, where nobody quotes a comma
            return [separator.join(cells)]
        raise ValidationError(
            f"It has {len(cells)} cells and the header has {width}."
            f" Put quotation marks around text that holds {separator!r}."
        )
    return cells + [""] * (width - len(cells))


def _survey(header: Header, dates: Dates) -> tuple[dict[int, str], dict[str, str]]:
    """A first pass, for what only the whole file tells.

    That is the order of its dates, a value of each filled column, and the names behind the account
    ids that sign Jira's comments.
    """
    examples: dict[int, str] = {}
    accounts: dict[str, str] = {}
    # In every language, Jira follows n columns of names with n columns of their ids.
    partners = {
        index: index - header.names.count(name)
        for index, name in enumerate(header.names)
        if "id" in name.lower()
    }
    for _, cells in _body(header):
        for index, cell in enumerate(cells if isinstance(cells, list) else []):
            if not cell:
                continue
            if index not in examples and cell.strip():
                examples[index] = cell.strip()[:100]
            if cell.lstrip()[:1].isdigit():
                dates.observe(cell.partition(";")[0])
            if partners.get(index, -1) >= 0 and ACCOUNT_ID.fullmatch(cell):
                accounts[cell] = accounts.get(cell) or cells[partners[index]].strip()  # type: ignore[index]
    return examples, {account: name for account, name in accounts.items() if name}


def _describe(
    file: str,
    header: Header,
    fields: dict[str, list[int]],
    examples: dict[int, str],
    report: Report,
) -> None:
    targets = {index: target for target, indexes in fields.items() for index in indexes}
    described: dict[str, Column] = {}
    for index in sorted({*range(len(header.names)), *examples}):
        name = header.names[index][:255] if index < len(header.names) else ""
        if name:
            column = described.setdefault(name, Column(file, name, targets.get(index, "")))
            column.example = column.example or examples.get(index, "")
        if index not in targets and (name or index in examples):
            report.leave_out(file, name or f"column {index + 1}")
    report.columns += described.values()

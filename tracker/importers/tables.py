"""The one reader for tables, whichever tracker or spreadsheet they come from."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC

from django.core.exceptions import ValidationError

from tracker.importers.cells import is_blank
from tracker.importers.columns import Columns, Header
from tracker.importers.dates import Dates
from tracker.importers.layout import Layout
from tracker.importers.options import Options
from tracker.importers.records import Row
from tracker.importers.report import Column, Place, Report, UnreadableFile
from tracker.importers.sheets import Cells, Sheet
from tracker.importers.spelling import fold

ACCOUNT_ID = re.compile(r"[0-9a-f]{24}|\w{2,8}:[0-9a-f-]{36}(:[0-9a-f-]{36})?")
TOTALS = re.compile(r"\s*(grand total|totals?|sum|summe|gesamt):?\s*", re.IGNORECASE)
NUMBER = re.compile(r"[\d\s.,+-]+")
EAST_ASIAN = re.compile("[\u3040-\ud7a3]")


def table_rows(
    name: str, sheets: list[Sheet], options: Options, report: Report
) -> Iterator[tuple[Place, Row, Dates]]:
    columns = Columns(options.columns)
    header = columns.find_header(sheets)
    in_utc = any("(utc)" in each.lower() for each in header.names)
    dates = Dates(UTC if in_utc else options.timezone, options.date_order)
    dates.year_may_lead = any(map(EAST_ASIAN.search, header.names))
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
    layout = Layout(header, fields, accounts, report)
    for line, cells in _body(header):
        place = Place(name, line)
        if isinstance(cells, list) and _holds_totals(cells):
            report.tallies["totals"] += 1
            continue
        try:
            row = layout.read(_fitted(cells, header, max(fields.get("confidential", [0]))))
        except ValidationError as error:
            report.refuse(place, error.messages[0])
        else:
            yield place, row, dates


def _body(header: Header) -> Iterator[tuple[int, Cells | csv.Error]]:
    """The rows below the header, less empty ones and the headers of exports joined to this one."""
    for line, cells in header.sheet.rows():
        if line <= header.line:
            continue
        if isinstance(cells, csv.Error) or (
            any(cell.strip().strip("`") for cell in cells)
            and [cells[0].strip('\ufeff"'), *cells[1:]] != header.names
        ):
            yield line, cells


def _holds_totals(cells: Cells) -> bool:
    if not any(map(TOTALS.fullmatch, cells[:3])):
        return False
    filled = [cell for cell in cells if cell.strip()]
    return (
        len(filled) > 1 and all(map(NUMBER.fullmatch, filled[1:])) and bool(TOTALS.match(filled[0]))
    )


def _fitted(cells: Cells | csv.Error, header: Header, last_needed: int) -> Cells:
    """Some exports leave off empty cells at the end, but a mark of secrecy must not be missed."""
    if isinstance(cells, csv.Error):
        raise ValidationError(f"Its quotation marks do not pair up ({cells}).")
    width, separator = len(header.names), header.sheet.separator
    if separator and any(map(str.strip, cells[width:])):
        raise ValidationError(
            f"It has {len(cells)} cells and the header has {width}."
            f" Put quotation marks around text that holds {separator!r}."
        )
    if separator and len(cells) <= last_needed:
        raise ValidationError(f"It ends before the column {header.names[last_needed]}.")
    return cells + [""] * (width - len(cells))


def _survey(header: Header, dates: Dates) -> tuple[dict[int, str], dict[str, str]]:
    """A first pass, for what only the whole file tells.

    That is the order of its dates, a value of each filled column, and the names behind the account
    ids that sign Jira's comments.
    """
    examples: dict[int, str] = {}
    accounts: dict[str, str] = {}
    partners = _name_columns(header.names)
    for _, cells in _body(header):
        if isinstance(cells, csv.Error):
            continue
        for index, padded in enumerate(cells):
            if not (cell := padded.strip()):
                continue
            if index not in examples and not is_blank(cell):
                examples[index] = cell[:100]
            if cell[0].isdigit():
                dates.observe(cell.partition(";")[0])
            partner = partners.get(index, len(cells))
            if partner < len(cells) and ACCOUNT_ID.fullmatch(cell) and cells[partner].strip():
                accounts.setdefault(cell, cells[partner].strip())
    return examples, accounts


def _name_columns(names: Cells) -> dict[int, int]:
    """For each column of people's ids, the column of their names."""
    positions = defaultdict(list)
    for index, name in enumerate(names):
        positions[fold(name)].append(index)
    partners: dict[int, int] = {}
    for name, indexes in positions.items():
        if "id" in name.split():
            # Whatever the language, Jira follows n columns of names with n columns of ids.
            before = [index - len(indexes) for index in indexes if index >= len(indexes)]
            named = positions.get(name.removesuffix(" id")) if name.endswith(" id") else before
            partners.update(zip(indexes, named or before, strict=False))
    return partners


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

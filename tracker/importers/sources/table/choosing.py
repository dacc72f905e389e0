"""Chooses the source that reads a table."""

from tracker.importers.formats.files import Sheet
from tracker.importers.options import Options
from tracker.importers.report import Report
from tracker.importers.sources.table.columns import shared_names
from tracker.importers.sources.table.guessing import DATES, PEOPLE
from tracker.importers.sources.table.header import Headings, Table
from tracker.importers.sources.table.source import TableSource


class Spreadsheet(TableSource):
    """A table that no tracker claims. Its texts may have come from anywhere."""

    tracker = "Table"
    may_hold_jira_markup = True
    guessed = ("status", *DATES, *PEOPLE, "title")


def table_source(file: str, sheets: list[Sheet], options: Options, report: Report) -> TableSource:
    table = Table(file, sheets, Headings(options.columns, {}, shared_names()), options, report)
    # The first wins a tie.
    kinds: list[type[TableSource]] = [Spreadsheet, *TableSource.__subclasses__()]
    return max(kinds, key=lambda kind: kind.likeness(table))(table, options)

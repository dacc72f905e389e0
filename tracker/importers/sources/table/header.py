"""Finds a table's header, and tells from a column's name which role it has.

A role is a field of an item, or something that serves one, such as a sprint or a full name.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo

from tracker import limits
from tracker.exports.item_format import EXPORTED
from tracker.importers import words
from tracker.importers.formats.csv import SEPARATORS
from tracker.importers.formats.files import Cells, Rows, Sheet
from tracker.importers.options import Options
from tracker.importers.report import Report, UnreadableFile
from tracker.importers.sources.table.cells import is_blank
from tracker.importers.values import confidential
from tracker.importers.values.dates import Dates
from tracker.importers.values.spelling import fold, meanings, squeeze

HEADER_WITHIN = 50  # rows
SAMPLED = 200  # rows
BRACKETED = re.compile(r"([^(]*)\((.*)\)")
OF_AN_ITEM = re.compile("(?:issue|bug|defect|ticket|task|story|card|item|work item) (.+)")
# pandas and spreadsheets number repeated headers: Labels.1, Labels_2, Labels3.
REPEAT = re.compile(r"[._]?\d+\Z")
EAST_ASIAN = re.compile("[\u3040-\ud7a3]")


class Headings:
    """The role and the rank of each known name.

    What the user has `chosen` outranks a tracker's `own` names, those outrank the everyday ones,
    and other trackers' come last.
    """

    def __init__(
        self, chosen: Mapping[str, str], own: Mapping[str, str], others: Mapping[str, str]
    ) -> None:
        fields = {field.name: f"{field.name}, {field.label}" for field in EXPORTED}
        self._known: dict[str, tuple[str, int]] = {}
        for names in (own, words.everyday("columns"), meanings(fields), others):
            for name, role in names.items():
                self._known.setdefault(name, (role, len(self._known)))
        self._chosen = {squeeze(name) or name: role for name, role in chosen.items()}
        self.meaning = cache(self._meaning)

    def _meaning(self, name: str) -> tuple[str, int]:
        if len(name) > limits.NAME_LENGTH:
            return "", 0
        if (chosen := self._chosen.get(squeeze(name) or name)) is not None:
            return chosen, -1
        for spelling, is_doubtful in _spellings(name):
            if found := self._known.get(squeeze(spelling)):
                return found[0], found[1] + is_doubtful * len(self._known)
        is_mark = confidential.is_mark(name) or confidential.is_mark(custom_title(name))
        return "confidential" if is_mark else "", 0

    def likeness(self, names: Cells) -> tuple[int, int, int]:
        """How much a row looks like a header."""
        # Split at the wrong separator, "Task;Name" would read as "Task name".
        unsplit = len(names) == 1 and any(each in names[0] for each in SEPARATORS)
        found = [self.meaning(name) for name in names if name and not unsplit]
        titles = [rank for role, rank in found if role == "title"]
        # Any text that mentions privacy passes for a confidential mark, so that proves no header.
        roles = {role for role, _ in found} - {"", "confidential", "markup", "is_open"}
        if len(roles) > 1 or any(rank < self._known["story"][1] for rank in titles):
            return len(roles), -min(titles, default=len(self._known)), 0
        # One vague name, such as "Task", counts only alone on its row: beside other cells it may
        # be data below a header of unknown names. Otherwise the first wide row is the best guess.
        width = sum(map(bool, names))
        return 0, bool(titles) and width == 1, min(width, 2)


class Table:
    """The sheet that has the likeliest header, and what a first pass over its rows tells."""

    def __init__(
        self, file: str, sheets: list[Sheet], headings: Headings, options: Options, report: Report
    ) -> None:
        self.file, self.report = file, report
        best = max(first_rows(sheets), key=lambda row: headings.likeness(row[2]), default=None)
        if not best:
            raise UnreadableFile("It is empty, or has no header row.")
        self.sheet, self._line, self.names = best
        if len(self.names) > limits.IMPORT_COLUMNS:
            raise UnreadableFile(
                f"It has more than {limits.IMPORT_COLUMNS:,} columns, which is the limit."
                " Delete those that you do not need."
            )
        if len(self.names) == 1 and self.sheet.separator:
            self.sheet = sheets[-1]
        if others := ", ".join(each.title for each in sheets if each.title != self.sheet.title):
            report.notes.append(
                f"{file}: read the sheet {self.sheet.title}, and left out {others}."
            )
        self.squeezed = [squeeze(name) for name in self.names]
        in_utc = any("(utc)" in name.lower() for name in self.names)
        self.dates = Dates(
            UTC if in_utc else ZoneInfo(options.timezone or "UTC"), options.date_order
        )
        self.dates.year_may_lead = any(map(EAST_ASIAN.search, self.names))
        self.examples: dict[int, str] = {}  # a value of each filled column
        self.samples: dict[int, Counter[str]] = defaultdict(Counter)  # those of its first rows
        self._survey()

    def body(self) -> Rows:
        """The rows below the header, less empty ones and the headers of exports joined to this."""
        for count, (line, cells) in enumerate(self.sheet.rows()):
            if count > 2 * limits.IMPORT_ROWS:  # Some files have an empty row after each.
                raise UnreadableFile(f"It has more than {limits.IMPORT_ROWS:,} rows.")
            if line > self._line and (
                not isinstance(cells, list)
                or (
                    any(cell.strip().strip("`") for cell in filter(None, cells))
                    and [cells[0].strip('\ufeff"'), *cells[1:]] != self.names
                )
            ):
                yield line, cells

    def columns(self, *indexes: int) -> Iterator[list[str]]:
        """These cells of each row that has them."""
        for _, cells in self.body():
            if isinstance(cells, list) and max(indexes) < len(cells):
                yield [cells[index].strip() for index in indexes]

    def _survey(self) -> None:
        missing = 0
        for count, (_, cells) in enumerate(self.body()):
            if not isinstance(cells, list):
                continue
            if (missing := missing + max(0, len(self.names) - len(cells))) > limits.IMPORT_GAPS:
                raise UnreadableFile("Its rows end far short of its header. Delete unused columns.")
            for index, padded in enumerate(cells[: limits.IMPORT_COLUMNS]):
                if cell := padded.strip():
                    if index not in self.examples and not is_blank(cell):
                        self.examples[index] = cell[:100]
                    if count < SAMPLED and not is_blank(cell):
                        self.samples[index][cell[:100]] += 1
                    if cell[0].isdigit():
                        self.dates.observe(cell.partition(";")[0])


def first_rows(sheets: list[Sheet]) -> Iterator[tuple[Sheet, int, Cells]]:
    """Each row that could be the header, with its sheet and its line."""
    for sheet in sheets:
        for line, cells in islice(sheet.rows(), HEADER_WITHIN):
            if isinstance(cells, list) and any(cells):
                # A spreadsheet may save thousands of empty columns.
                most = limits.IMPORT_COLUMNS + any(cells[limits.IMPORT_COLUMNS :])
                yield sheet, line, [cell.strip()[: limits.NAME_LENGTH + 1] for cell in cells[:most]]


def bracketed(name: str) -> tuple[str, str]:
    """What stands before the brackets that end it, and in them."""
    found = BRACKETED.fullmatch(unicodedata.normalize("NFKC", name))
    return (found[1].strip(), found[2].strip()) if found else (name, "")


def custom_title(name: str) -> str:
    """`Team` for Jira's `Custom field (Team)`, in any language. Otherwise ""."""
    before, inside = bracketed(name)
    return inside if any(each in squeeze(before) for each in words.everyday("custom")) else ""


def _spellings(name: str) -> Iterator[tuple[str, bool]]:
    """A header, then what is left of it without each kind of ornament, which ranks lower."""
    yield name, False
    yield REPEAT.sub("", name), False
    # "Created At (UTC)", "Custom field (Story Points)"
    yield custom_title(name) or bracketed(name)[0], True
    if found := OF_AN_ITEM.match(fold(name)):
        yield found[1], True

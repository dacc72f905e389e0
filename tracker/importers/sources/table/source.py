"""Turns a table's cells into rows. It reads a spreadsheet by itself, and trackers refine it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from csv import Error as CsvError
from typing import Any, ClassVar

from django.core.exceptions import ValidationError

from tracker import limits
from tracker.exports.csv_format import unguard
from tracker.fields import FIELDS, LINKS, checks
from tracker.importers.formats.files import Cells, Sheet
from tracker.importers.options import TARGETS, Options
from tracker.importers.report import Report, UnreadableFile
from tracker.importers.sources.base import KEY, Row, Source
from tracker.importers.sources.table import cells as cell_formats
from tracker.importers.sources.table.header import Headings, Table
from tracker.importers.values import confidential
from tracker.importers.values.choices import type_from_labels, yes_or_no
from tracker.importers.values.spelling import squeeze
from tracker.models.projects import PROJECT_KEY

# A stand-in is used only where its field has no column of its own.
STAND_INS = {"seconds": "estimate", "severity": "priority", "sprint": "milestone"}
# Linear has a closing date for completed, and one for canceled.
TAKE_MANY = {"description", "comments", "confidential", "keep", "closed", *cell_formats.LABELS}
FREE_TEXT = {"title", "description", "comments", "step", "original"}
TICKED = {"done", "closed", "completed", "resolved"}  # yes and no under these are a status
VAGUE_DATES = {"time", "date", "reported", "submitted", "opened", "changed"}
NEW_NUMBER = "Gave {count:,} row{s} a new number; an id such as A7F is kept as an original value."


class TableSource(Source):
    """A subclass is one tracker's export. The one with the highest `likeness` reads a table."""

    columns: ClassVar[dict[str, str]] = {}
    """Role → the names that only this tracker gives it, separated by commas."""
    signs = ""
    """Other headers that give it away, separated by commas. `a + b` needs both."""
    statuses: ClassVar[dict[str, str]] = {"accepted": "in_progress"}
    """Those that it uses in a sense of its own."""
    roles: ClassVar[dict[str, str]] = {
        "project": "Project key",
        "owner_name": "Owner's full name",
        "reporter_name": "Reporter's full name",
        "seconds": "Estimate, in seconds",
        "keywords": "Labels, split at spaces",
        "component": "One label",
        "severity": "Priority",
        "sprint": "Milestone",
        "original": "Original values",
        "markup": "Markup",
        "fields": "Custom fields",
    }
    """The roles that it adds to `TARGETS`, with their captions in the preview."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.file, table.dates, table.report)
        self.table = table
        self.indexes = self.assign()
        self.found: dict[str, dict[int, str]] = {}  # role → the filled cells of the current row

    @classmethod
    def likeness(cls, table: Table) -> int:
        signs = ",".join([cls.signs, *cls.columns.values()]).split(",")
        groups = [{*map(squeeze, sign.split("+"))} for sign in signs if sign]
        return sum(len(group) for group in groups if group.issubset(table.squeezed))

    # Which column has which role

    def role_of(self, index: int) -> tuple[str, int]:
        """With its rank. Some names mean one thing in one file and another in the next."""
        role, rank = self.table.headings.meaning(self.table.names[index])
        name, example = self.table.squeezed[index], self.table.examples.get(index)
        if rank < 0 or example is None:
            return role, rank
        if len(re.findall(r"\d", example)) < 4 and (role == "closed" or name in VAGUE_DATES):
            return "status" if name in TICKED else "", rank
        if name in ("ticket", "issue", "bug"):
            return "key" if KEY.fullmatch(example) else "title", rank
        misfits = {
            "comments": example.isdigit(),
            "original": example[0] != "{",
            "fields": example[0] != "{",
            # A bare number may be the source's own id of that item, which is not its key.
            **dict.fromkeys(LINKS, not re.match(rf"{PROJECT_KEY}-\d", example)),
            "markup": example not in ("markdown", "jira"),
        }
        return "" if misfits.get(role) else role, rank

    def assign(self) -> dict[str, list[int]]:
        """The columns of each role, best first."""
        offers, filled = defaultdict(list), self.table.examples.keys()
        for index in range(len(self.table.names)):
            role, rank = self.role_of(index)
            offers[role].append((rank, index))
        roles = {}
        for role, offered in offers.items():
            best = min([offer for offer in offered if offer[1] in filled] or offered)[0]
            roles[role] = [i for rank, i in sorted(offered) if rank == best or role in TAKE_MANY]
        for stand_in, name in STAND_INS.items():
            if stand_in in roles.keys() - FIELDS.keys() and not filled.isdisjoint(
                roles.get(name, ())
            ):
                spare = roles.pop(stand_in)
                roles["keep"] = roles.get("keep", []) + spare * (stand_in != "seconds")
        return {role: indexes for role, indexes in roles.items() if role}

    def describe(self) -> None:
        """Tells the report what becomes of each column."""
        names, examples = self.table.names, self.table.examples
        roles = {index: role for role, indexes in self.indexes.items() for index in indexes}
        captions = TARGETS | TableSource.roles | self.roles
        for index in sorted({*range(len(names)), *examples}):
            name, role = names[index] if index < len(names) else "", roles.get(index, "")
            if name:
                self.report.add_column(name, role, captions.get(role, ""), examples.get(index, ""))
            if not role and (name or index in examples):
                self.report.leave_out(self.file, name or f"column {index + 1}")

    # What a cell means

    def tidy(self, role: str, cell: str) -> str:
        cell = checks.unix_lines(cell).strip()
        return "" if role not in FREE_TEXT and cell_formats.is_blank(cell) else cell

    def status_hint(self, status: str) -> str | None:
        return self.statuses.get(status.lower())

    def person(self, name: str) -> str:
        return name

    def people(self, cell: str) -> list[str]:
        """`ada, jeff` is two people, but `Fern, Ada` is one."""
        names = [name.strip() for name in re.split("[,;]", cell) if name.strip()]
        if len(names) == 2 and "," in cell and names[0].istitle() and " " not in names[0]:
            return [cell]
        return [*map(self.person, names)]

    def comments(self, cell: str) -> Any:
        is_json = cell.startswith('[{"')
        return cell_formats.from_json(cell, "comments") if is_json else [{"body": cell}]

    # What a row means

    def texts(self, role: str) -> list[str]:
        return [*self.found.get(role, {}).values()]

    def first(self, role: str) -> str:
        return next(iter(self.found.get(role, {}).values()), "")

    def rows(self) -> Iterator[tuple[int, Row]]:
        self.describe()
        if "title" not in self.indexes:
            raise UnreadableFile(
                "No column is known to hold the title. Map one to it (--map 'COLUMN=title')."
            )
        for line, cells in self.table.body():
            if isinstance(cells, list) and cell_formats.holds_totals(cells):
                self.report.tallies["Skipped {count:,} row{s} of totals."] += 1
                continue
            row: Row = {"original": {}}
            try:
                self._take(cells)
                self.read(row)
            except ValidationError as error:
                row["fault"] = error.messages[0]
            yield line, row

    def read(self, row: Row) -> None:
        """Fills the row from `found`. What tells and hides the item comes before any refusal."""
        self._read_identity(row)
        most = limits.IMPORT_ORIGINAL_LENGTH
        for role, found in self.found.items():
            if role not in FREE_TEXT and any(len(text) > most for text in found.values()):
                raise ValidationError(f"The {role} cell is too long; the limit is {most:,}.")
        self._read_originals(row)
        for role in sorted(self.found, key=STAND_INS.__contains__):
            name = role if role in FIELDS else STAND_INS.get(role, role)
            if name == "closed" or (
                name in FIELDS and name not in (*TAKE_MANY, "original", "project")
            ):
                row[name] = self._value(name, role, row["original"])
        if "comments" in self.found:
            row["comments"] = [
                one for text in self.texts("comments") for one in self.comments(text)
            ]
        self._read_choices(row)
        row["columns"] = {
            name: {
                self.table.squeezed[index]: index in self.found[role]
                for role in roles
                for index in self.indexes.get(role, ())
            }
            for name, roles in (("labels", cell_formats.LABELS), ("description", ["description"]))
        }

    def _take(self, cells: Cells | CsvError) -> None:
        """Some exports leave off empty cells at the end, but a mark must not be missed."""
        if isinstance(cells, CsvError):
            raise ValidationError(f"Its quotation marks do not pair up ({cells}).")
        names, separator = self.table.names, self.table.sheet.separator
        if separator and any(map(str.strip, cells[len(names) :])):
            raise ValidationError(
                f"It has {len(cells)} cells and the header has {len(names)}."
                f" Put quotation marks around text that holds {separator!r}."
            )
        if separator and len(cells) <= (last := max(self.indexes.get("confidential", [0]))):
            raise ValidationError(f"It ends before the column {names[last]}.")
        cells = cells + [""] * (len(names) - len(cells))
        self.found = {
            role: {
                i: text for i in some if cells[i] and (text := self.tidy(role, unguard(cells[i])))
            }
            for role, some in self.indexes.items()
        }

    def _read_identity(self, row: Row) -> None:
        names, found = self.table.names, self.found
        row |= {name: self.first(name) for name in ("title", "created") if name in found}
        if "description" in found:
            row["description"] = "\n\n".join(
                f"**{names[index]}**\n\n{text}" if position else text
                for position, (index, text) in enumerate(found["description"].items())
            )
        if "confidential" in found:
            marks = [confidential.mark(names[i], text) for i, text in found["confidential"].items()]
            row["mark"] = next(filter(None, reversed(marks)), "")
        if re.fullmatch(PROJECT_KEY, self.first("project")):
            row["project"] = self.first("project")
        # A spreadsheet may have formatted the number: 12.0, or 1,817,033.
        key = re.sub(r"[.,]0{1,2}\Z|(?<=\d)[,.'’\s](?=\d{3}\b)", "", self.first("key")[:100])
        if (parts := KEY.fullmatch(key)) and int(parts[2]):
            row["key"] = key
        elif key:
            row["original"]["id"] = self.first("key")
            self.report.tallies[NEW_NUMBER] += 1

    def _read_originals(self, row: Row) -> None:
        kept = defaultdict(list)
        for index in self.indexes.get("keep", ()):
            kept[self.table.names[index].lower()].append(self.found["keep"].get(index))
        row["original"] |= {name: ", ".join(filter(None, texts)) for name, texts in kept.items()}
        if "original" in self.found:
            carried = cell_formats.from_json(self.first("original") or "{}", "original")
            if not isinstance(carried, dict):
                raise ValidationError("The original cell must hold a JSON object.")
            row["original"] |= carried

    def _value(self, name: str, role: str, original: dict[str, str]) -> Any:
        """A field that takes one value. What does not fit is kept among the `original` values."""
        kind, texts = FIELDS[name].kind, self.texts(role)
        if kind == "person":
            texts = [person for text in texts for person in self.people(text)]
        # Jira lists an issue's sprints from the oldest.
        text = texts.pop(-1 if role == "sprint" else 0) if texts else ""
        if kind in ("person", "milestone"):
            original[f"other {role}s"] = ", ".join(texts) or original.get(f"other {role}s", "")
            full_name = self.first(f"{role}_name").partition(", " if texts else "\n")[0]
            return (text, full_name) if text and full_name else text
        if kind == "items":
            return [key for cell in (text, *texts) for key in re.findall(r"[^,;\s]+", cell)]
        if kind == "custom":
            return cell_formats.from_json(text or "{}", "fields")
        if kind != "number":
            return text
        unit, noun = 3600 if role == "seconds" else 1, FIELDS[name].noun
        number = cell_formats.number(text, noun, self.table.sheet.separator, unit) if text else -1
        original[name] = text if number is None else original.get(name, "")
        tally = f"Kept {{count:,}} {noun}{{s}} as text; only numbers and durations count."
        self.report.tallies[tally] += number is None
        # For no estimate, trackers write -1 points or 0 seconds.
        return None if number == -1 or (role, number) == ("seconds", 0) else number

    def _read_choices(self, row: Row) -> None:
        if not self.found.keys().isdisjoint(cell_formats.LABELS):
            row["labels"] = [
                name
                for role, names_in in cell_formats.LABELS.items()
                for text in self.texts(role)
                for name in names_in(text)
            ]
        if row.get("type", "").lower() in ("", "issue"):
            # A tracker without types may have the severity "enhancement".
            severity = row["original"].get("severity") or row["original"].get("bug_severity")
            clues = [severity, self.first("severity"), *row.get("labels", [])]
            row["type"] = type_from_labels(clues) or row.get("type")
        if status := row.get("status"):
            row["status_hint"] = self.status_hint(status)
            if self.table.squeezed[next(iter(self.found["status"]))] in TICKED:
                row["status"] = {True: "closed", False: "open", None: status}[yes_or_no(status)]


class Spreadsheet(TableSource):
    """A table that no tracker claims. Its texts may have come from anywhere."""

    may_hold_jira_markup = True


def table_source(file: str, sheets: list[Sheet], options: Options, report: Report) -> TableSource:
    kinds = TableSource.__subclasses__()  # The spreadsheet is first, and so wins a tie.
    headings = Headings((kind.columns for kind in kinds), options.columns)
    table = Table(file, sheets, headings, options, report)
    return max(kinds, key=lambda kind: kind.likeness(table))(table)

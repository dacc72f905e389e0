"""Turns a table's cells into rows. It reads a spreadsheet by itself, and trackers refine it."""

import re
from collections.abc import Iterator
from csv import Error as CsvError
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError
from more_itertools import duplicates_everseen, map_reduce

from tracker import limits
from tracker.exports.csv_format import unguard
from tracker.fields import FIELDS, LINKS, checks
from tracker.importers.formats.files import Cells
from tracker.importers.options import Options
from tracker.importers.report import UnreadableFile
from tracker.importers.sources.base import AFFECTS, EPIC, KEY, SPRINT, Id, Row
from tracker.importers.sources.table import cells as cell_formats
from tracker.importers.sources.table.columns import LABELS, TICKED, Columns
from tracker.importers.sources.table.header import Table, custom_title
from tracker.importers.values import confidential
from tracker.importers.values.choices import yes_or_no
from tracker.importers.values.labels import split_labels
from tracker.importers.values.spelling import plain_number
from tracker.markdown.addresses import address_of
from tracker.models.projects import PROJECT_KEY

# A stand-in gives the field its value only where that has no filled column of its own.
STAND_INS = {"seconds": "estimate", "severity": "priority", "sprint": "milestone"}
KEPT_AS = {"why_closed": "resolution", "severity": "severity"}
CUSTOM = {"sprint": SPRINT, "affects": AFFECTS, "epic": EPIC}
READ_APART = {"title", "description", "confidential", "project", "original", "labels", *LINKS}
FREE_TEXT = {"title", "description", "comments", "step", "original"}


class TableSource(Columns):
    """A subclass is one tracker's export. The one with the highest `likeness` reads a table."""

    label_separators = ",;"
    lists: tuple[str, ...] = ("affects",)
    """The roles whose cells hold several names, separated by commas."""

    def __init__(self, table: Table, options: Options) -> None:
        super().__init__(table, options)
        self.found: dict[str, dict[int, str]] = {}  # role → the filled cells of the current row
        self._fields = {role: role for role in self.indexes if role in FIELDS.keys() - READ_APART}
        for role, name in STAND_INS.items():
            own = self.indexes.get(name, ())
            if role in self.indexes and table.examples.keys().isdisjoint(own):
                self._fields[role] = name
        names = {index: table.names[index] for index in self.indexes.get("custom", ())}
        self._titles = {index: custom_title(name) or name for index, name in names.items()}
        self._repeated = {*duplicates_everseen(self._titles.values())}

    # What a cell means

    def tidy(self, role: str, cell: str, index: int) -> str:
        cell = checks.unix_lines(cell).strip()
        is_answer = role == "custom" and cell.lower() == "none"
        return (
            "" if role not in FREE_TEXT and cell_formats.is_blank(cell) and not is_answer else cell
        )

    def people(self, cell: str) -> list[str]:
        return cell_formats.people(cell)

    def links(self, cell: str) -> list[str]:
        return cell_formats.links(cell)

    def comments(self, cell: str) -> Any:
        is_json = cell.startswith('[{"')
        return cell_formats.from_json(cell, "comments") if is_json else [{"body": cell}]

    # What a row means

    def texts(self, role: str) -> list[str]:
        texts = self.found.get(role, {}).values()
        if role in self.lists:
            return [name for text in texts for name in split_labels(text)]
        return [*texts]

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

    def mark(self) -> str | None:
        """As a row has it, or None if no column says."""
        names, found = self.table.names, self.found.get("confidential", {})
        marks = [
            # Redmine's Bosnian has its yes and no the wrong way round.
            "true"
            if self.meaning("answers", text) == "yes"
            else confidential.mark(custom_title(names[i]) or names[i], text)
            for i, text in found.items()
        ]
        return next(filter(None, reversed(marks)), "" if "confidential" in self.found else None)

    def read(self, row: Row) -> None:
        """Fills the row from `found`. What tells and hides the item comes before any refusal."""
        self._read_identity(row)
        most = limits.IMPORT_ORIGINAL_LENGTH
        for role, found in self.found.items():
            if role not in FREE_TEXT and any(len(text) > most for text in found.values()):
                raise ValidationError(f"The {role} cell is too long; the limit is {most:,}.")
        self._read_originals(row)
        for role, name in self._fields.items():
            row[name] = self._value(name, role, row["original"])
        self._read_lists(row)
        self._read_custom(row)
        self._read_state(row)
        row["columns"] = {
            name: {
                self.table.squeezed[index]: index in self.found[role]
                for role in roles
                for index in self.indexes.get(role, ())
            }
            for name, roles in (("labels", LABELS), ("description", ["description"]))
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
                i: text
                for i in some
                if cells[i] and (text := self.tidy(role, unguard(cells[i]), i))
            }
            for role, some in self.indexes.items()
        }

    def _read_identity(self, row: Row) -> None:
        names, found = self.table.names, self.found
        row |= {name: self.first(name) for name in ("title", "created", "id") if name in found}
        if "description" in found:
            row["description"] = "\n\n".join(
                f"**{names[index]}**\n\n{text}" if position else text
                for position, (index, text) in enumerate(found["description"].items())
            )
        if (mark := self.mark()) is not None:
            row["mark"] = mark
        if re.fullmatch(PROJECT_KEY, self.first("project")):
            row["project"] = self.first("project")
        elif self.first("project"):
            row["original"]["project key"] = self.first("project")
        # A spreadsheet may have formatted the number: 12.0, or 1,817,033.
        key = re.sub(r"(?<=\d)[,.'’\s](?=\d{3}\b)", "", self.first("key")[:100])
        key = plain_number(key)
        if (parts := KEY.fullmatch(key)) and int(parts[2]):
            row["key"] = key
            # It may be a link to something else.
            if re.search(rf"[-#]{int(parts[2])}\Z", address_of(self.first("url")) or ""):
                row["url"] = self.first("url")
        elif key:
            row["id"] = self.first("key")

    def _read_originals(self, row: Row) -> None:
        original = row["original"]
        for role in ("keep", *KEPT_AS, *CUSTOM):
            # The first release kept all of these under their columns' names.
            original |= {self.table.names[i].lower(): "" for i in self.indexes.get(role, ())}
        kept = map_reduce(self.found.get("keep", {}), lambda i: self.table.names[i].lower())
        original |= {
            name: ", ".join(map(self.found["keep"].__getitem__, kept[name])) for name in kept
        }
        for role in (KEPT_AS.keys() - self._fields.keys()) & self.found.keys():
            original[KEPT_AS[role]] = ", ".join(self.texts(role))
        for role in ("title", "key", "id"):
            if others := self.texts(role)[1:]:
                original[_others(role)] = ", ".join(others)
        if "original" in self.found:
            carried = cell_formats.from_json(self.first("original") or "{}", "original")
            if not isinstance(carried, dict):
                raise ValidationError("The original cell must hold a JSON object.")
            original |= carried

    def _value(self, name: str, role: str, original: dict[str, str]) -> Any:
        """A field that takes one value. What does not fit is kept among the `original` values."""
        kind, texts = FIELDS[name].kind, self.texts(role)
        if kind == "person":
            texts = [person for text in texts for person in self.people(text)]
        # An issue's sprints are listed from the oldest, and all become a custom field.
        text, *others = [*dict.fromkeys(texts[-1:] if role == "sprint" else texts)] or [""]
        if others or kind in ("person", "milestone"):
            original[_others(role)] = ", ".join(others) or original.get(_others(role), "")
        if kind == "person" and text:
            full_name = self.first(f"{role}_name").partition(", " if others else "\n")[0]
            return (text, full_name) if full_name else text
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

    def _read_lists(self, row: Row) -> None:
        if "comments" in self.found:
            row["comments"] = [
                one for text in self.texts("comments") for one in self.comments(text)
            ]
        if not self.found.keys().isdisjoint(LABELS):
            row["labels"] = [
                *(
                    n
                    for text in self.texts("labels")
                    for n in split_labels(text, self.label_separators)
                ),
                *(n for text in self.texts("keywords") for n in re.findall(r"[^,;\s]+", text)),
                # Bugzilla has "Layout: Images, Video, and HTML Frames".
                *(n for text in self.texts("component") for n in text.splitlines()),
            ]
        for name in LINKS.keys() & self.found:
            row[name] = [*dict.fromkeys(n for text in self.texts(name) for n in self.links(text))]
        if row.get("parent"):
            row["parent"], *others = row["parent"]
            # Jira gives one parent both by key and by id.
            row["original"]["other parents"] = ", ".join(e for e in others if type(e) is not Id)

    def _read_custom(self, row: Row) -> None:
        custom: dict[str, Any] = {
            title: self.first(role) if role == "epic" else self.texts(role)
            for role, title in CUSTOM.items()
            if role in self.found
        }
        custom = dict.fromkeys(self._titles.values()) | custom
        for index, text in self.found.get("custom", {}).items():
            # Jira repeats a column for each value.
            title = self._titles[index]
            is_list = title in self._repeated or type(custom[title]) is list
            custom[title] = [*(custom[title] or ()), text] if is_list else text
        if custom:
            row["custom"] = custom

    def _read_state(self, row: Row) -> None:
        if row.get("type", "").lower() == "issue" and not self.meaning("type", "issue"):
            row["original"]["type"] = row.pop("type")  # Its labels may say more.
        if not self.found.keys().isdisjoint(("is_closed", "is_open")):
            is_shut = yes_or_no(self.first("is_open") or "yes") is False
            row["is_closed"] = is_shut or any(map(yes_or_no, self.texts("is_closed")))
            row.setdefault("status", "closed" if row["is_closed"] else "open")
        if row.get("status", "").lower() == "accepted" and not row.get("closed"):
            row["status_hint"] = "in_progress"  # As in Trac, where it is work that someone took on.
        for index, status in islice(self.found.get("status", {}).items(), 1):
            if self.table.squeezed[index] in TICKED:
                row["status"] = {True: "closed", False: "open", None: status}[yes_or_no(status)]


def _others(role: str) -> str:
    """The name of the original value that has what the role's field had no room for."""
    return {"status": "other statuses", "priority": "other priorities"}.get(role, f"other {role}s")

"""Turns a table's row of cells into a row in the item format's terms."""

import re
from itertools import chain, repeat
from typing import Any

from django.core.exceptions import ValidationError

from tracker.actions.values import unix_lines
from tracker.exports import csv_format
from tracker.importers import cells as cell_formats
from tracker.importers import secrecy
from tracker.importers.column_names import TICKED
from tracker.importers.columns import Header
from tracker.importers.records import KEY, Row
from tracker.importers.report import Report
from tracker.importers.sheets import Cells
from tracker.importers.spelling import squeeze
from tracker.importers.vocabulary import status_hint, type_from_labels
from tracker.models.projects import PROJECT_KEY

FREE_TEXT = {"title", "description", "comments", "step"}
Found = dict[str, list[tuple[str, str]]]  # a field → the header and text of each filled cell


class Layout:
    def __init__(
        self, header: Header, fields: dict[str, list[int]], accounts: dict[str, str], report: Report
    ) -> None:
        self._tallies = report.tallies
        self._header = header
        self._fields = fields
        self._accounts = accounts
        self._names = {squeeze(name) for name in header.names}
        # In Flyswat's own export "None" is a name, and a line end is part of the text.
        self._verbatim = header.names == list(csv_format.COLUMNS)

    def read(self, cells: Cells) -> Row:
        found: Found = {
            field: [
                (self._header.names[index], text)
                for index in indexes
                if cells[index] and (text := self._tidy(field, cells[index]))
            ]
            for field, indexes in self._fields.items()
        }
        first = {field: filled[0][1] if filled else "" for field, filled in found.items()}
        row: Row = {
            field: first[field]
            for field in ("title", "type", "status", "priority", "created", "updated", "closed")
            if field in first
        }
        row["original"] = self._originals(found, first)
        self._add_key(row, first)
        self._add_people(row, found, first)
        self._add_texts(row, found)
        self._add_planning(row, found, first)
        self._add_choices(row, found, first)
        return row

    def _tidy(self, field: str, cell: str) -> str:
        cell = csv_format.unguard(cell)
        if self._verbatim:
            return cell
        cell = cell_formats.LINEAR_GUARD.sub("", unix_lines(cell)).strip()
        return "" if field not in FREE_TEXT and cell_formats.is_blank(cell) else cell

    def _originals(self, found: Found, first: dict[str, str]) -> dict[str, Any]:
        originals: dict[str, Any] = {}
        for header, text in found.get("keep", []):
            name = header.lower()
            originals[name] = f"{originals[name]}, {text}" if name in originals else text
        if first.get("original"):
            carried = cell_formats.from_json(first["original"], "original")
            if not isinstance(carried, dict):
                raise ValidationError("The original cell must hold a JSON object.")
            originals |= carried
        for header, text in found.get("confidential", []):
            originals |= secrecy.marking(header, text)
        return originals

    def _add_key(self, row: Row, first: dict[str, str]) -> None:
        if re.fullmatch(PROJECT_KEY, first.get("project", "")):
            row["project"] = first["project"]
        # A spreadsheet may have formatted the number: 12.0, or 1,817,033.
        key = re.sub(r"[.,]0{1,2}\Z|(?<=\d)[,.'’\s](?=\d{3}\b)", "", first.get("key", ""))
        if (found := KEY.fullmatch(key)) and int(found[2]):
            row["key"] = key
        elif key:
            row["original"]["id"] = first["key"]
            self._tallies["id"] += 1

    def _add_people(self, row: Row, found: Found, first: dict[str, str]) -> None:
        for role in ("owner", "reporter"):
            if role not in found:
                continue
            names = [name for _, text in found[role] for name in self._people(text)]
            full_name = first.get(f"{role}_name", "").partition(", " if names[1:] else "\n")[0]
            row[role] = (names[0], full_name) if names and full_name else next(iter(names), None)
            if names[1:]:
                row["original"][f"other {role}s"] = ", ".join(names[1:])

    def _people(self, text: str) -> list[str]:
        """`ada, jeff` is two people, but `Fern, Ada` is one."""
        names = [name.strip() for name in re.split("[,;]", text) if name.strip()]
        if len(names) == 2 and "," in text and names[0].istitle() and " " not in names[0]:
            return names if "assigneeusername" in self._names else [text]
        return [self._accounts.get(name, name) for name in names]

    def _add_texts(self, row: Row, found: Found) -> None:
        if "description" in found:
            row["description"] = "\n\n".join(
                f"**{header}**\n\n{text}" if position else text
                for position, (header, text) in enumerate(found["description"])
            )
        if steps := found.get("step"):
            ticks = [text.lower() == "completed" for _, text in found.get("step_status", [])]
            checklist = "\n".join(
                f"- [{'x' if ticked else ' '}] {text}"
                for (_, text), ticked in zip(steps, chain(ticks, repeat(False)), strict=False)
            )
            row["description"] = f"{row.get('description', '')}\n\n{checklist}".lstrip()
        if "comments" in found:
            row["comments"] = [
                comment
                for _, text in found["comments"]
                for comment in cell_formats.comments(text, self._accounts)
            ]

    def _add_planning(self, row: Row, found: Found, first: dict[str, str]) -> None:
        for field in ("milestone", "sprint"):
            if field in found:
                names = [text for _, text in found[field]]
                # Jira lists an issue's sprints from the oldest.
                row["milestone"] = names.pop(-1 if field == "sprint" else 0) if names else None
                row["original"] |= {f"other {field}s": ", ".join(names)} if names else {}
        for field, unit in (("estimate", 1), ("seconds", 3600)):
            if field not in first:
                continue
            text = first[field]
            amount = cell_formats.estimate(text, self._header.sheet.separator, unit) if text else -1
            if amount is None:
                row["original"]["estimate"] = text
                self._tallies["estimate"] += 1
            # For no estimate, Pivotal Tracker writes -1 points and GitLab 0 seconds.
            row["estimate"] = None if amount == -1 or (field, amount) == ("seconds", 0) else amount

    def _add_choices(self, row: Row, found: Found, first: dict[str, str]) -> None:
        if not found.keys().isdisjoint(cell_formats.LABEL_READERS):
            row["labels"] = [
                name
                for field, names_in in cell_formats.LABEL_READERS.items()
                for _, text in found.get(field, [])
                for name in names_in(text)
            ]
        if "severity" in first:
            row["priority"] = first["severity"]
        if not row.get("type") or (row["type"].lower() == "issue"):
            # Bugzilla long had no types, only the severity "enhancement".
            severity = row["original"].get("severity") or row["original"].get("bug_severity")
            clues = [*row.get("labels", []), severity, first.get("severity")]
            row["type"] = type_from_labels(clues) or row.get("type")
        if status := row.get("status"):
            row["status_hint"] = status_hint(status, first.get("category", ""), self._names)
            if squeeze(found["status"][0][0]) in TICKED:
                row["status"] = cell_formats.ticked_status(status)

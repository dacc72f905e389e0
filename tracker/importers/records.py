"""Checks a row and turns it into a record: the values as they will be stored.

Both are keyed by the item format's names. A field that the source does not have is absent, which
differs from empty: a newer export may clear an owner, but one with no such column must not.
"""

import re
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from tracker import limits
from tracker.actions import values
from tracker.fields import FIELDS as FIELDS_BY_NAME
from tracker.importers.dates import Dates
from tracker.importers.options import Options
from tracker.importers.people import People
from tracker.importers.report import Report, UnreadableFile, quoted
from tracker.importers.vocabulary import CHOICES, exact, nearest
from tracker.models.projects import PROJECT_KEY

Row = dict[str, Any]
Record = dict[str, Any]

FIELDS = (
    *("type", "status", "priority", "owner", "reporter", "labels", "milestone", "estimate"),
    *("created", "updated", "title", "description", "comments", "original"),
)
KEY = re.compile(rf"(?:({PROJECT_KEY})-|#)?([0-9]{{1,30}})", re.IGNORECASE | re.ASCII)
PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]{1,2})?")  # 1.234 could be thousands


class Checker:
    def __init__(self, options: Options, report: Report) -> None:
        self.options = options
        self.report = report
        self.people = People()
        self._had_nul = False

    def check(self, row: Row, dates: Dates) -> Record:
        """Raises ValidationError for a row that cannot be stored."""
        self._had_nul = False
        record: Record = {"original": self._original(row.get("original"))}
        for name in ("title", "description", "milestone", "estimate", "labels"):
            if name in row:
                record[name] = self._plain(name, row[name])
        for name in ("owner", "reporter"):
            if name in row:
                record[name] = self.people.username(self._storable(row[name]), name)
        for name in ("created", "updated", "closed"):
            if row.get(name) not in (None, ""):
                record[name] = dates.read(row[name], f"{name} date")
        if row.get("comments") is not None:
            record["comments"] = self._comments(row["comments"], dates)
        self._add_choices(row, record)
        self._add_key(row, record)
        self.report.tallies["nul"] += self._had_nul
        return record

    def _storable(self, value: Any) -> Any:
        """PostgreSQL refuses NUL, and a pasted log that holds one is still worth having."""
        if isinstance(value, list):
            return [self._storable(each) if isinstance(each, str) else each for each in value]
        if isinstance(value, str) and "\0" in value:
            self._had_nul = True
            return value.replace("\0", "\ufffd")
        return value

    def _plain(self, name: str, value: Any) -> Any:
        if value is None and name in ("title", "labels"):
            value = "" if name == "title" else []
        if name == "estimate" and isinstance(value, str) and PLAIN_NUMBER.fullmatch(value):
            value = float(value)
        return FIELDS_BY_NAME[name].check(self._storable(value))

    def _original(self, original: Any) -> dict[str, str]:
        if not isinstance(original, dict | None):
            raise ValidationError("“original” must be an object of names and texts.")
        return {
            values.line(self._storable(name), "name of an original value"): values.text(
                self._storable(value), f"original {name[:50]}", limits.IMPORT_ORIGINAL_LENGTH
            )
            for name, value in (original or {}).items()
            if value != ""
        }

    def _comments(
        self, comments: Any, dates: Dates
    ) -> list[tuple[str | None, datetime | None, str]]:
        if not isinstance(comments, list) or not all(isinstance(each, dict) for each in comments):
            raise ValidationError("The comments must be a list of objects, each with a body.")
        return [
            (
                self.people.username(self._storable(each.get("author")), "comment's author"),
                dates.read(each["created"], "comment's date") if each.get("created") else None,
                values.text(self._storable(each.get("body")), "comment's body"),
            )
            for each in comments
        ]

    def _add_choices(self, row: Row, record: Record) -> None:
        for name in CHOICES:
            given = row.get(name)
            if given in (None, ""):
                if name == "priority" and name in row:
                    record[name] = None
                continue
            given = values.line(self._storable(str(given) if type(given) is int else given), name)
            if same := exact(name, given):
                record[name] = same
                continue
            record[name] = nearest(name, given, row.get(f"{name}_hint"), "closed" in record)
            record["original"].setdefault(name, given)
            self.report.mapped[name, given, record[name] or "none"] += 1
        if "status" not in record and "closed" in record:
            record["status"] = "closed"

    def _add_key(self, row: Row, record: Record) -> None:
        given = row.get("key", row.get("number"))
        project, number = row.get("project", ""), 0
        if given not in (None, ""):
            found = KEY.fullmatch(str(given).strip().removesuffix(".0"))
            if not found:
                raise ValidationError(f"The key {quoted(given)} is not like WEB-12 or 12.")
            project, number = (found[1] or project).upper(), int(found[2])
            if not 1 <= number <= limits.IMPORT_NUMBER:
                raise ValidationError(f"The number must be from 1 to {limits.IMPORT_NUMBER:,}.")
        if project and number and self.options.into not in ("", project):
            record["original"].setdefault("key", f"{project}-{number}")
        project = self.options.into or project or self.options.project or _named_after(row)
        if not project:
            raise UnreadableFile(
                "The row does not say which project it belongs to. Name one (--project KEY)."
            )
        record["project"], record["number"] = project, number


def _named_after(row: Row) -> str:
    """A project key from a repository's name: `example/web-app` gives WEB_APP."""
    name = row.get("repository", "").rpartition("/")[2].upper()
    found = re.search(PROJECT_KEY, re.sub("[^A-Z0-9]+", "_", name))
    return found[0] if found else ""

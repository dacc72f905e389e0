"""Checks a row and turns it into a record: the values as they will be stored.

A record has the item format's names, with `project` and `number` for the key. A field that the
source lacks is absent. `read` says which original values and columns the row speaks for.
"""

import re
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from tracker import limits
from tracker.exports.item_format import EXPORTED
from tracker.fields import FIELDS, LINKS, checks
from tracker.fields.base import Field
from tracker.fields.kinds import Choice, Flag
from tracker.importers.load.custom_fields import CustomFields
from tracker.importers.load.people import People
from tracker.importers.options import Options
from tracker.importers.report import Report, UnreadableFile, quoted
from tracker.importers.sources.base import KEY, Row, Source
from tracker.importers.values import confidential
from tracker.importers.values.choices import exact, nearest, resolution_in, yes_or_no
from tracker.markdown import jira
from tracker.models import Markup
from tracker.models.projects import PROJECT_KEY

Record = dict[str, Any]
Comment = tuple[str | None, datetime | None, str, *tuple[str, ...]]
"""Author, time and body; then the markup, if that is not what the body looks like."""

CHOICES = [field for field in EXPORTED if isinstance(field, Choice)]
DATES = [field.name for field in EXPORTED if field.kind == "moment"]
PLAIN = [f for f in EXPORTED if f not in CHOICES and f.name not in (*DATES, "original", "due")]
PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]{1,2})?")  # 1.234 could be thousands


class Checker:
    def __init__(self, options: Options, report: Report) -> None:
        self.options, self.report, self.people = options, report, People(options)
        self.custom_fields = CustomFields(options.actor)
        self.source_projects: set[str] = set()
        """The projects that the rows' own keys name."""

    def check(self, row: Row, source: Source) -> Record:
        """Raises ValidationError for a row that cannot be stored."""
        if "fault" in row:
            raise ValidationError(row["fault"])
        self._source, self._had_nul = source, False
        original = self._original(row.get("original"))
        record = self._key(row, original)
        self._project = record["project"]
        record |= {f.name: self._plain(f, row[f.name]) for f in PLAIN if f.name in row}
        for name in DATES:
            if row.get(name) not in (None, ""):
                record[name] = source.dates.read(row[name], f"{name} date")
        if "due" in row:
            self._add_due_date(row["due"], record, original)
        for markup in self._markup(record.get("description", ""), row):
            record["markup"] = markup
        if row.get("comments") is not None:
            record["comments"] = self._comments(row["comments"])
        self._add_choices(row, record, original)
        # The first release's exports have the mark among the original values.
        if (mark := original.pop("confidential", None) or row.get("mark")) is not None:
            record["confidential"] = bool(mark)
            original["security level"] = original.get("security level") or self._text(
                confidential.level(mark), "security level"
            )
        record["original"] = {name: value for name, value in original.items() if value}
        record["read"] = row.get("columns", {}) | {
            "whole_original": row.get("whole_original"),
            "emptied": [name for name, value in original.items() if not value],
        }
        self.report.tallies["Replaced NUL characters with U+FFFD in {count:,} row{s}."] += (
            self._had_nul
        )
        return record

    def _storable(self, value: Any) -> Any:
        """PostgreSQL refuses NUL, and a pasted log that holds one is still worth having."""
        if isinstance(value, list | tuple):
            return type(value)(self._storable(v) if isinstance(v, str) else v for v in value)
        if isinstance(value, dict):
            return {
                name: each if type(each) is dict else self._storable(each)
                for name, each in value.items()
            }
        if isinstance(value, str) and "\0" in value:
            self._had_nul = True
            return value.replace("\0", "\ufffd")
        return value

    def _text(self, value: Any, noun: str, limit: int = limits.TEXT_LENGTH) -> str:
        return checks.text(self._storable(value), noun, limit)

    def _plain(self, field: Field, value: Any) -> Any:
        value = field.default if value is None else self._storable(value)
        if field.kind == "person":
            return self.people.username(self._project, value, field.noun)
        if field.kind == "custom":
            return self.custom_fields.check(self._project, value)
        if field.name in LINKS:
            return self._links(field, value)
        if isinstance(value, str) and field.kind == "number" and PLAIN_NUMBER.fullmatch(value):
            value = float(value)
        elif isinstance(value, str) and isinstance(field, Flag) and yes_or_no(value) is not None:
            value = yes_or_no(value)
        return field.check(value)

    def _links(self, field: Field, value: Any) -> list[str]:
        """Whole keys, also for a field that takes one. A bare number is in the row's project."""
        several = value if isinstance(value, list) and field.takes_several else [value]
        keys = []
        for given in (each for each in several if each not in (None, "")):
            if not (found := KEY.fullmatch(str(given).strip())):
                raise ValidationError(f"In {field.name}, {quoted(given)} is not like WEB-12 or 12.")
            keys.append(f"{(found[1] or self._project).upper()}-{int(found[2])}")
        return field.check(keys) if field.takes_several else keys

    def _add_due_date(self, given: Any, record: Record, original: dict[str, str]) -> None:
        try:
            is_empty = given in (None, "")
            record["due"] = None if is_empty else self._source.dates.read_day(given, "due date")
        except ValidationError:
            original["due"] = self._text(str(given), "due date", limits.IMPORT_ORIGINAL_LENGTH)
            self.report.tallies["Kept {count:,} due date{s} as text, being no date."] += 1

    def _markup(self, text: str, part: Row) -> tuple[str, ...]:
        """Nothing, unless the text is known to be Markdown and looks like Jira's markup."""
        said = part.get("markup") and FIELDS["markup"].check(part["markup"])
        is_markdown = said == Markup.MARKDOWN or not self._source.may_hold_jira_markup
        return (Markup.MARKDOWN.value,) if is_markdown and jira.is_markup(text) else ()

    def _original(self, original: Any) -> dict[str, str]:
        if not isinstance(original, dict | None) or len(original or ()) > limits.IMPORT_COLUMNS:
            raise ValidationError(
                f"“original” must be an object of up to {limits.IMPORT_COLUMNS:,} names and texts."
            )
        return {
            checks.line(self._storable(name), "name of an original value"): self._text(
                value, f"original {name[:50]}", limits.IMPORT_ORIGINAL_LENGTH
            )
            for name, value in (original or {}).items()
            if value != "" or name.strip()
        }

    def _comments(self, comments: Any) -> list[Comment]:
        if not isinstance(comments, list) or not all(isinstance(each, dict) for each in comments):
            raise ValidationError("The comments must be a list of objects, each with a body.")
        if len(comments) > limits.IMPORT_COMMENTS:
            raise ValidationError(f"An item can bring at most {limits.IMPORT_COMMENTS:,} comments.")
        username, date = self.people.username, self._source.dates.read
        return [
            (
                username(self._project, self._storable(each.get("author")), "comment's author"),
                date(each["created"], "comment's date") if each.get("created") else None,
                body := self._text(each.get("body"), "comment's body"),
                *self._markup(body, each),
            )
            for each in comments
        ]

    def _add_choices(self, row: Row, record: Record, original: dict[str, str]) -> None:
        for field in CHOICES:
            name, given = field.name, row.get(field.name)
            if given in (None, ""):
                if name in row and name == "resolution":  # Its original may be all that is known.
                    record[name] = None
                elif name in row and not field.default:
                    record[name], original[name] = None, original.get(name, "")
                continue
            given = checks.line(self._storable(str(given) if type(given) is int else given), name)
            if same := exact(field, given):
                record[name], original[name] = same, original.get(name, "")
                continue
            found = nearest(name, given, row.get(f"{name}_hint"), "closed" in record)
            record[name], original[name] = found or field.default, original.get(name) or given
            self.report.mapped[name, given, record[name] or "none"] += 1
        if "status" not in record and any(
            map(record.get, ("closed", "resolution", "duplicate_of"))
        ):
            record["status"] = "closed"
        is_unsaid = record.get("status") == "closed" and "resolution" not in record
        if is_unsaid and (found := resolution_in(original)):
            record["resolution"] = found

    def _key(self, row: Row, original: dict[str, str]) -> Record:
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
            original["key"] = original.get("key") or f"{project}-{number}"
        self.source_projects.add(project)
        project = self.options.into or project or self.options.project or _named_after(row)
        if not project:
            raise UnreadableFile(
                "The row does not say which project it belongs to. Name one (--project KEY)."
            )
        return {"project": project, "number": number}


def markup_of(text: str, said: str | None = None) -> str:
    return said or (Markup.JIRA if jira.is_markup(text) else Markup.MARKDOWN).value


def _named_after(row: Row) -> str:
    """A project key from a repository's name: `example/web-app` gives WEB_APP."""
    name = row.get("repository", "").rpartition("/")[2].upper()
    found = re.search(PROJECT_KEY, re.sub("[^A-Z0-9]+", "_", name))
    return found[0] if found else ""

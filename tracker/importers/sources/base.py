"""What every source of items is, and how the sources of a JSON file are chosen."""

import re
from collections.abc import Iterator
from typing import IO, Any
from zoneinfo import ZoneInfo

import orjson

from tracker.importers.formats import json
from tracker.importers.options import Options
from tracker.importers.report import Report
from tracker.importers.values import confidential
from tracker.importers.values.dates import Dates
from tracker.models.projects import PROJECT_KEY

Row = dict[str, Any]
"""An item under the item format's names, with unchecked values, as the source spells them.

A field that the file lacks is absent, and is left alone on a later import. One that is empty is
cleared, and so is an `original` value of "". A person may be a pair of username and full name.
A row may also have:

- `project` and `number` in place of `key`, or the `repository` to name the project after
- `status_hint`, the status that the rest of the row implies
- `mark`: the text that marks it confidential, or "" if the file says that it is not
- `whole_original`: true if it replaces all the original values
- `columns`: for a field made of several columns, whether each is filled
- `untitled`: true if its source has no titles; `comment_count`: of comments kept elsewhere
- `fault`: why it is refused
"""
Object = dict[str, Any]

KEY = re.compile(rf"(?:({PROJECT_KEY})-|#)?([0-9]{{1,30}})", re.IGNORECASE | re.ASCII)
# Search replies, PowerShell's ConvertTo-Json and scripts wrap their list in an object.
WRAPPERS = ("items", "value", "issues", "nodes")


class Source:
    """Reads one file."""

    may_hold_jira_markup = False

    def __init__(self, file: str, dates: Dates, report: Report) -> None:
        self.file, self.dates, self.report = file, dates, report


class JsonSource(Source):
    """A subclass is one tracker's JSON. An object goes to the highest `likeness`."""

    def likeness(self, value: Object) -> int:
        raise NotImplementedError

    def rows(self, value: Object) -> Iterator[Row]:
        raise NotImplementedError

    def known(self, value: Object, fields: set[str]) -> Object:
        if value.keys() <= fields:
            return value
        for name in value:
            if name not in fields and not confidential.is_mark(name[:100]):
                self.report.leave_out(self.file, name[:100])
        return {name: each for name, each in value.items() if name in fields}


def json_rows(
    file: str, text: IO[str], options: Options, report: Report
) -> Iterator[tuple[int, Row, Source]]:
    dates = Dates(ZoneInfo(options.timezone or "UTC"), options.date_order)
    sources = [kind(file, dates, report) for kind in JsonSource.__subclasses__()]
    for line, value in json.values(text):
        if isinstance(value, dict) and "title" not in value:
            value = next((value[key] for key in WRAPPERS if type(value.get(key)) is list), value)
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                source = max(sources, key=lambda source: source.likeness(each))
                for row in source.rows(each):
                    yield line, _marks(each) | row, source
            elif isinstance(each, orjson.JSONDecodeError):
                fault = f"This is not valid JSON: {each.msg} (column {each.colno})."
                yield line, {"fault": fault}, sources[0]
            else:
                yield line, {"fault": "This is not a JSON object."}, sources[0]


def comments_in(value: Object) -> list[Object]:
    comments = value.get("comments")
    return [each for each in comments if type(each) is dict] if type(comments) is list else []


def _marks(value: Object) -> Row:
    """A comment has no visibility of its own here, so its mark goes to the whole item."""
    marks = [
        confidential.mark(name[:100], part[name])
        for part in (value, *comments_in(value))
        for name in part
        if confidential.is_mark(name[:100])
    ]
    return {"mark": next(filter(None, reversed(marks)), "")} if marks else {}

"""Rows from JSON: the item format, `gh` output and GitHub's REST replies."""

from collections.abc import Iterator
from typing import IO, Any

import orjson

from tracker.importers import github, secrecy
from tracker.importers.dates import Dates
from tracker.importers.json_values import json_values
from tracker.importers.options import Options
from tracker.importers.records import FIELDS, Row
from tracker.importers.report import Place, Report

ITEM_FIELDS = {"key", *FIELDS}
COMMENT_FIELDS = {"author", "created", "body"}
# Search replies, PowerShell's ConvertTo-Json and scripts wrap their list in an object.
WRAPPERS = ("items", "value", "issues", "nodes")


def json_rows(
    name: str, text: IO[str], options: Options, report: Report
) -> Iterator[tuple[Place, Row, Dates]]:
    dates = Dates(options.timezone, options.date_order)
    untitled: bool | None = None
    for line, value in json_values(text):
        place = Place(name, line)
        for each in _unwrapped(value):
            if isinstance(each, orjson.JSONDecodeError):
                report.refuse(place, f"This is not valid JSON: {each.msg} (column {each.colno}).")
            elif not isinstance(each, dict):
                report.refuse(place, "This is not a JSON object.")
            elif not github.is_github(each):
                for comment in _comments(each):
                    _known(comment, COMMENT_FIELDS, name, report)
                yield place, _marked(_known(each, ITEM_FIELDS, name, report), each), dates
            elif kind := github.skipped_kind(each):
                report.tallies[kind] += 1
            else:
                row = _marked(github.as_row(_known(each, github.FIELDS, name, report)), each)
                report.tallies["long thread"] += len(row.get("comments", ())) == github.GH_COMMENTS
                # `gh` gives every issue the same fields, and `title` need not be among them.
                if untitled is None:
                    untitled = "title" not in row and not github.is_comment(each)
                yield place, row | {"untitled": untitled}, dates


def _unwrapped(value: Any) -> list[Any]:
    if isinstance(value, dict) and "title" not in value:
        value = next((value[name] for name in WRAPPERS if isinstance(value.get(name), list)), value)
    return value if isinstance(value, list) else [value]


def _marked(row: Row, value: dict[str, Any]) -> Row:
    """Neither format has a field for secrecy, but GitLab's JSON and people's own scripts do.

    A comment has no visibility of its own here, so its mark goes to the whole item.
    """
    for part, fields in ((value, ITEM_FIELDS), *((c, COMMENT_FIELDS) for c in _comments(value))):
        for name in part.keys() - fields:
            if secrecy.is_mark(name[:100]) and isinstance(row.get("original"), dict | None):
                row["original"] = (row.get("original") or {}) | secrecy.marking(name, part[name])
    return row


def _comments(value: dict[str, Any]) -> list[dict[str, Any]]:
    comments = value.get("comments")
    return (
        [each for each in comments if isinstance(each, dict)] if isinstance(comments, list) else []
    )


def _known(value: dict[str, Any], fields: set[str], file: str, report: Report) -> dict[str, Any]:
    if value.keys() <= fields:
        return value
    for name in value:
        if name not in fields and not secrecy.is_mark(name[:100]):
            report.leave_out(file, name[:100])
    return {name: each for name, each in value.items() if name in fields}

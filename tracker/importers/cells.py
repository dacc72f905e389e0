"""Reads the values that trackers pack into one cell."""

import csv
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import orjson
from django.core.exceptions import ValidationError

from tracker.importers.report import quoted
from tracker.importers.spelling import squeeze

PLACEHOLDERS = {
    *("-", "--", "---", "none", "null", "n/a", "(none)"),
    *("unassigned", "non assigné", "< default >"),
}
LINEAR_GUARD = re.compile(r"\A'(?=[<>])")  # it takes a quotation in Markdown for a formula too
NO = {
    *("", "no", "n", "false", "f", "0", "none", "public", "non", "faux", "nein", "falsch", "nao"),
    *("falso", "nee", "nie", "nej", "ne", "нет", "ложь", "いいえ", "否", "아니오"),
}
YES = {"yes", "y", "true", "x", "1", "oui", "vrai", "ja", "wahr", "si", "sim", "да"}
JIRA_COMMENT = re.compile(r"(\d[^;\n]{4,30}\d:\d\d[^;\n]{0,12});([^;\n]{0,150});(.*)", re.DOTALL)
PIVOTAL_SIGNATURE = re.compile(r"\(([^()\n]{1,150}) - (\w{3} \d\d?, \d{4})\)\s*\Z")
DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(mo|w|d|h|m)[a-z]*[ ,]*")
HOURS = {"mo": 160, "w": 40, "d": 8, "h": 1, "m": 1 / 60}  # working time, as in Jira and GitLab


def is_blank(cell: str) -> bool:
    return cell.lower() in PLACEHOLDERS


def labels(cell: str) -> list[str]:
    """Names separated by commas; one that holds a comma is quoted."""
    names = next(csv.reader([",".join(cell.splitlines())], skipinitialspace=True), [])
    return [name for name in names if name.strip()]


LABEL_READERS: dict[str, Callable[[str], list[str]]] = {
    "labels": labels,
    "keywords": re.compile(r"[^,\s]+").findall,
    "component": str.splitlines,  # Bugzilla has "Layout: Images, Video, and HTML Frames"
}


def ticked_status(cell: str) -> str:
    """A "Done" column of yes and no, as a status."""
    word = squeeze(cell[:50])
    return "closed" if word in YES or cell in ("✓", "✔") else "open" if word in NO else cell


def comments(cell: str, accounts: dict[str, str]) -> Any:
    if found := JIRA_COMMENT.fullmatch(cell):
        created, author, body = found.groups()
        return [{"author": accounts.get(author, author), "created": created, "body": body}]
    if found := PIVOTAL_SIGNATURE.search(cell, max(0, len(cell) - 200)):
        return [{"author": found[1], "created": found[2], "body": cell[: found.start()].rstrip()}]
    return from_json(cell, "comments") if cell.startswith('[{"') else [{"body": cell}]


def from_json(cell: str, noun: str) -> Any:
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError as error:
        raise ValidationError(f"The {noun} cell is not valid JSON: {error.msg}.") from None


def estimate(cell: str, separator: str, unit: int = 1) -> float | None:
    """A number divided by `unit`, or a duration in hours; None for a size such as `XL`."""
    text = re.sub(r"(?<=\d)[ '’](?=\d{3})", "", unicodedata.normalize("NFKC", cell[:100]).lower())
    if re.fullmatch(r"[1-9]\d{0,2}" + (r"[.,]" if separator == ";" else ",") + r"\d{3}", text):
        if unit == 1:
            raise ValidationError(
                f"The estimate {quoted(cell)} could be thousands or a fraction. Write it plainly."
            )
        text = re.sub("[.,]", "", text)
    if found := re.fullmatch(r"([\d.,]*)[.,](\d+\D*)", text):  # the last mark is the decimal one
        text = f"{re.sub('[.,]', '', found[1])}.{found[2]}"
    if found := re.fullmatch(r"(\d+):(\d\d)(?::00)?", text):
        return int(found[1]) + int(found[2]) / 60
    if not DURATION.sub("", text):
        return sum(float(amount) * HOURS[each] for amount, each in DURATION.findall(text))
    try:
        return float(re.sub(r" ?(points?|pts?)\Z", "", text)) / unit
    except ValueError:
        return None

"""Reads and checks every file, and stages the records that pass."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from django.core.exceptions import ValidationError

from tracker.importers import files
from tracker.importers.dates import Dates
from tracker.importers.json_rows import json_rows
from tracker.importers.json_values import is_json
from tracker.importers.options import Options, Progress
from tracker.importers.records import Checker, Row
from tracker.importers.report import Place, Report, UnreadableFile
from tracker.importers.sheets import csv_sheets, worksheets
from tracker.importers.staging import Stage
from tracker.importers.tables import table_rows

NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"SQLite f")


def read_files(
    named: list[tuple[str, Path]], checker: Checker, stage: Stage, progress: Progress
) -> None:
    """A file that cannot be read adds an error to the report, and the rest are still checked."""
    report = checker.report
    for position, (name, path) in enumerate(named):
        try:
            with files.unpacked(path) as file:
                size = files.size_of(file) or 1
                for count, _ in enumerate(_stage_rows(name, file, checker, stage)):
                    if count % 100 == 0:
                        done = 1000 * position + 1000 * file.tell() // size
                        progress("Checking", done, 1000 * len(named))
        except UnreadableFile as error:
            report.errors.append(f"{name}: {error}")
        except UnicodeError as error:
            report.errors.append(
                f"{name}: It is not text in one encoding ({error}). Save it as UTF-8,"
                " or name its encoding (--encoding)."
            )
        except OSError as error:
            report.errors.append(f"{name}: {error.strerror or error}.")
    progress("Checking", 1000 * len(named), 1000 * len(named))


def _stage_rows(name: str, file: IO[bytes], checker: Checker, stage: Stage) -> Iterator[None]:
    report = checker.report
    stage.start_file()
    for place, row, dates in _rows(name, file, checker.options, report):
        try:
            stage.add(place, checker.check(row, dates), row)
            report.tallies["absent comment"] += row.get("comment_count", 0)
        except ValidationError as error:
            report.refuse(place, error.messages[0])
        except UnreadableFile as error:
            raise UnreadableFile(f"Line {place.line}: {error}") from error
        yield


def _rows(
    name: str, file: IO[bytes], options: Options, report: Report
) -> Iterator[tuple[Place, Row, Dates]]:
    """The kind of file is told from its content, since downloads are often misnamed."""
    if files.starts_with(file, b"PK\x03\x04"):
        with worksheets(file) as sheets:
            yield from table_rows(name, sheets, options, report)
        return
    if files.starts_with(file, *NOT_TEXT):
        raise UnreadableFile("This is not JSON, CSV or xlsx. Save a spreadsheet as xlsx or CSV.")
    with files.as_text(file, options.encoding) as text:
        if not (options.encoding or text.encoding.lower().startswith(("utf", "ascii"))):
            report.notes.append(
                f"{name} is not Unicode and was read as {text.encoding}."
                " If letters look wrong, choose its encoding (--encoding)."
            )
        if is_json(text, PurePath(name.lower()).suffixes):
            yield from json_rows(name, text, options, report)
        else:
            yield from table_rows(name, csv_sheets(text), options, report)

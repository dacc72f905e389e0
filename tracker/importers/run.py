"""One import from start to end: check everything, write, then wait until it can be searched."""

import tempfile
from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from django.core.exceptions import PermissionDenied

from search.upkeep import bulk
from tracker.importers.matching import match
from tracker.importers.options import Options, Progress
from tracker.importers.reading import read_files
from tracker.importers.records import Checker
from tracker.importers.report import Report, UnreadableFile
from tracker.importers.spelling import squeeze
from tracker.importers.staging import Entry, Stage
from tracker.importers.writing import Overtaken, Writer, last_imported_row
from tracker.models import Project
from tracker.search_index import item_index

SAMPLE_ROWS = 8
SAMPLE_FIELDS = ("title", "type", "status", "priority", "owner", "labels", "milestone", "created")


def import_files(
    named: list[tuple[str, Path]], options: Options, progress: Progress = lambda *_: None
) -> Report:
    """`named` pairs each file with its name in the report, which also holds every fault."""
    report = Report(dry_run=options.dry_run)
    checker = Checker(options, report)
    with tempfile.TemporaryFile() as spool:
        stage = Stage(spool)
        try:
            read_files(named, checker, stage, progress)
            last_row = last_imported_row()
            projects = _match(stage, options, report)
            _check_mapping(options, report)
            if options.dry_run or not (report.errors or (report.refused and not options.skip_bad)):
                _write(projects, stage, checker, last_row, progress)
        except (UnreadableFile, Overtaken, PermissionDenied, Project.DoesNotExist) as error:
            report.errors.append(str(error))
    return report


def _match(stage: Stage, options: Options, report: Report) -> dict[str, list[Entry]]:
    by_project = defaultdict(list)
    for entry in stage.entries():
        by_project[entry.project].append(entry)
    projects = {key: match(key, entries, options, report) for key, entries in by_project.items()}
    entries = [entry for some in projects.values() for entry in some]
    report.tallies["absent comment"] -= sum(entry.comments for entry in entries)
    for entry in entries[:SAMPLE_ROWS]:
        record = stage.load(entry)
        sample = {field: record.get(field) for field in SAMPLE_FIELDS}
        report.sample.append(sample | {"key": entry.key if entry.number else entry.project})
    return projects


def _check_mapping(options: Options, report: Report) -> None:
    """A misspelt name would otherwise leave its column out without a word."""
    headers = {squeeze(column.name) for column in report.columns}
    if unknown := [name for name in options.columns if squeeze(name) not in headers]:
        report.errors.append(f"No file has a column called {', '.join(unknown)}.")


def _write(
    projects: dict[str, list[Entry]],
    stage: Stage,
    checker: Checker,
    last_row: int,
    progress: Progress,
) -> None:
    report = checker.report
    report.written = not report.dry_run
    done, total = 0, sum(map(len, projects.values()))
    indexing = bulk(item_index, expected=total, progress=partial(progress, "Indexing"))
    with indexing if report.written else nullcontext():
        for key, entries in projects.items():
            for count in Writer(key, checker, last_row).write(entries, stage):
                done += count
                progress("Importing" if report.written else "Comparing", done, total)
            entries.clear()  # Indexing comes next, and needs the memory.

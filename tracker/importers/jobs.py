"""Runs an uploaded import in a thread, and keeps its progress where every worker can read it."""

from __future__ import annotations

import logging
import re
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.core.files.uploadedfile import UploadedFile
from django.db import connections
from django.db.models import Q
from django.utils import timezone

from tracker.importers.options import Options
from tracker.importers.report import Report, printable
from tracker.models import ImportJob, ImportPiece, User
from tracker.models.imports import SILENCE

logger = logging.getLogger(__name__)

State = ImportJob.State
PIECE = 1 << 20
LIFETIME = timedelta(days=1)
SHOWN = 100  # lines of each list; the full report is a download
OPTION = re.compile(r" \(--[^()]*\)(?=\.\Z)")  # the command's; the page has fields instead


def receive(user: User, files: Sequence[UploadedFile[bytes]], choices: dict[str, Any]) -> ImportJob:
    ImportJob.objects.filter(heard_from__lt=timezone.now() - LIFETIME).delete()
    names = [printable(file.name or "upload") for file in files]
    job = ImportJob.objects.create(user=user, names=names, choices=choices)
    for index, file in enumerate(files):
        while content := file.read(PIECE):
            ImportPiece.objects.create(job=job, file=index, content=content)
    return job


def start(job: ImportJob, state: ImportJob.State, choices: dict[str, Any]) -> None:
    """Does nothing if the job is running or done, so that a double click starts it once."""
    now = timezone.now()
    idle = Q(state=State.CHECKED) | Q(heard_from__lt=now - SILENCE) & ~Q(state=State.DONE)
    mine = ImportJob.objects.filter(idle, pk=job.pk)
    if mine.update(state=state, choices=choices, stage="Checking", percent=0, heard_from=now):
        # A daemon, because a worker that is told to stop must stop. The job can be resumed.
        threading.Thread(target=_run, args=[job.pk], name="import", daemon=True).start()


class Pulse:
    """Writes the progress twice a second, even during a long step, as the sign of life."""

    def __init__(self, job: ImportJob) -> None:
        self._job = ImportJob.objects.filter(pk=job.pk)
        self._progress = {"stage": job.stage, "percent": 0}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="import pulse", daemon=True)

    def __enter__(self) -> Pulse:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    def note(self, stage: str, done: int, total: int) -> None:
        self._progress = {"stage": stage, "percent": min(100, 100 * done // max(total, 1))}

    def _beat(self) -> None:
        try:
            while not self._stopped.wait(0.5):
                self._job.update(heard_from=timezone.now(), **self._progress)
        finally:
            connections.close_all()


def _run(pk: UUID) -> None:
    try:
        job = ImportJob.objects.select_related("user").get(pk=pk)
        try:
            with Pulse(job) as pulse:
                report = _import(job, pulse)
        except Exception:
            logger.exception("The import of %s failed", job)
            report = Report(errors=["The import failed; the server's log says why. Try again."])
        finished = report.written and not report.errors
        if finished:
            job.pieces.all().delete()
        ImportJob.objects.filter(pk=pk).update(
            state=State.DONE if finished else State.CHECKED,
            heard_from=timezone.now(),
            result=_result(report),
            report="\n".join([*report.lines(), *map(printable, report.errors), ""]),
        )
    finally:
        connections.close_all()


def _import(job: ImportJob, pulse: Pulse) -> Report:
    # Imported here so that a worker loads the file readers only if someone imports.
    from tracker.importers.run import import_files

    choices = job.choices | {"timezone": ZoneInfo(job.choices["timezone"])}
    options = Options(actor=job.user, dry_run=job.state == State.CHECKING, **choices)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(index)) for index in range(len(job.names))]
        for index, path in enumerate(paths):
            pieces = job.pieces.filter(file=index).order_by("pk").values_list("content", flat=True)
            with path.open("wb") as file:
                file.writelines(pieces.iterator(chunk_size=4))
        return import_files(list(zip(job.names, paths, strict=True)), options, pulse.note)


def _result(report: Report) -> dict[str, Any]:
    """What the page shows, as JSON."""
    lists = {
        "errors": [OPTION.sub("", error) for error in report.errors],
        "refused": report.refused,
        "kept_edits": report.kept_edits,
        "remarks": [OPTION.sub("", remark) for remark in report.remarks],
        "left_out": [name for names in report.left_out.values() for name in names],
    }
    # Files of one upload share one mapping, so a column is shown once.
    columns: dict[str, dict[str, str]] = {}
    for column in report.columns:
        name = printable(column.name)
        if not columns.get(name, {}).get("example"):
            columns[name] = asdict(column) | {"name": name, "example": printable(column.example)}
    return {
        **{name: [printable(line) for line in lines[:SHOWN]] for name, lines in lists.items()},
        "summary": report.summary,
        "written": report.written,
        "refusals": len(report.refused),
        "projects": report.projects,
        "mapped": [[*names, count] for names, count in report.mapped.most_common(SHOWN)],
        "columns": list(columns.values()),
        "sample": [
            row | {"created": row["created"] and row["created"].strftime("%Y-%m-%d %H:%M")}
            for row in report.sample
        ],
    }

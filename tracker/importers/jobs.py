"""Imports from the upload page. A web worker stores the files, and `background` runs the import.

A job lives in SQL. One server claims it and renews its claim, so a job whose server has died is
taken up again by any. Running an import twice makes no duplicates.
"""

import logging
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.core.files.uploadedfile import UploadedFile
from django.db import close_old_connections, transaction
from django.utils import timezone

from tracker.importers.options import Options
from tracker.importers.report import UNKNOWN, Report, printable
from tracker.models import ImportJob, ImportPiece, User

logger = logging.getLogger(__name__)

State = ImportJob.State
PIECE = 1 << 20
LIFETIME = timedelta(days=1)
POLL_SECONDS = 0.5
ATTEMPTS = 3
SHOWN = 100  # lines of each list; the full report is a download
OPTION = re.compile(r" \(--[^()]*\)(?=\.\Z)")  # the command's; the page has fields instead
FAILED = "The import failed; the server's log says why. Try again."


def receive(user: User, files: Sequence[UploadedFile[bytes]], choices: dict[str, Any]) -> ImportJob:
    ImportJob.objects.filter(heard_from__lt=timezone.now() - LIFETIME).delete()
    names = [printable(file.name or "upload") for file in files]
    job = ImportJob.objects.create(user=user, names=names, choices=choices)
    for index, file in enumerate(files):
        while content := file.read(PIECE):
            ImportPiece.objects.create(job=job, file=index, content=content)
    return job


def enqueue(job: ImportJob, state: ImportJob.State, choices: dict[str, Any]) -> None:
    """Does nothing if the job is under way or done, so that a double click starts it once."""
    ImportJob.objects.filter(pk=job.pk, state=State.CHECKED).update(
        state=state,
        choices=choices,
        stage="Starting",
        percent=0,
        attempts=0,
        heard_from=timezone.now(),
    )


def claim_next() -> UUID | None:
    """The claim on the job that has waited longest, if there is one and this server got it."""
    job = ImportJob.objects.waiting().order_by("heard_from").only("attempts").first()
    if job is None:
        return None
    unclaimed, claim = ImportJob.objects.waiting().filter(pk=job.pk), uuid4()
    if not unclaimed.update(claim=claim, attempts=job.attempts + 1, heard_from=timezone.now()):
        return None
    if job.attempts < ATTEMPTS:
        return claim
    logger.error(
        "An import's process ended early %d times. It may have run out of memory.", ATTEMPTS
    )
    _finish(claim, Report(errors=[FAILED]))
    return None


def supervise(stop: threading.Event, command: list[str]) -> None:
    """Runs `command CLAIM` for each job, since only a process that ends gives its memory back."""
    while not stop.wait(POLL_SECONDS):
        try:
            close_old_connections()
            if claim := claim_next():
                job = ImportJob.objects.filter(claim=claim)
                with subprocess.Popen([*command, str(claim)], stdin=subprocess.PIPE) as process:
                    while process.poll() is None and not stop.wait(POLL_SECONDS):
                        if not job.update(heard_from=timezone.now()):
                            break
                    process.kill()
                job.update(claim=None)
        except Exception:
            logger.exception("Could not run the next import")


def run(claim: UUID) -> None:
    from tracker.importers.load.run import import_files  # No other process needs the readers.

    claimed, due = ImportJob.objects.filter(claim=claim), 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            claimed.update(stage=stage, percent=min(100, 100 * done // max(total, 1)))
            due = time.monotonic() + POLL_SECONDS

    try:
        job = claimed.select_related("user").get()
        options = Options(actor=job.user, dry_run=job.state == State.CHECKING, **job.choices)
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, str(index)) for index in range(len(job.names))]
            for index, path in enumerate(paths):
                pieces = job.pieces.filter(file=index).order_by("pk")
                with path.open("wb") as file:
                    file.writelines(pieces.values_list("content", flat=True).iterator(4))
            report = import_files(list(zip(job.names, paths, strict=True)), options, progress)
    except Exception:
        logger.exception("An import failed")
        report = Report(errors=[FAILED])
    _finish(claim, report)


def _finish(claim: UUID, report: Report) -> None:
    is_done = report.written and not report.errors
    with transaction.atomic():
        if is_done:
            ImportPiece.objects.filter(job__claim=claim).delete()
        ImportJob.objects.filter(claim=claim).update(
            state=State.DONE if is_done else State.CHECKED,
            claim=None,
            result=_result(report),
            report="\n".join([*report.lines(), *map(printable, report.errors), ""]),
        )


def _result(report: Report) -> dict[str, Any]:
    """What the page shows, as JSON."""
    lists = {
        "errors": [OPTION.sub("", error) for error in report.errors],
        "refused": report.refused,
        "kept_edits": report.kept_edits,
        "remarks": [OPTION.sub("", remark) for remark in report.remarks],
        "left_out": [name for names in report.left_out.values() for name in names],
        "ids": [*report.ids],
    }
    # Guesses come first, since they most need checking.
    mapped = sorted(report.mapped, key=lambda each: (each.remark != UNKNOWN, -report.mapped[each]))
    return {
        **{name: [printable(line) for line in lines[:SHOWN]] for name, lines in lists.items()},
        "summary": report.summary,
        "written": report.written,
        "refusals": len(report.refused),
        "projects": report.projects,
        "clashes": report.clashes,
        "mapped": [[*each, report.mapped[each]] for each in mapped[:SHOWN]],
        "custom": [*report.custom.values()],
        "changed": report.changed.most_common(SHOWN),
        "changes": report.changes[:SHOWN],
        "people": report.people[: 10 * SHOWN],
        "columns": list(report.columns.values()),
        "sample": [
            row | {"created": row["created"] and row["created"].strftime("%Y-%m-%d %H:%M")}
            for row in report.sample
        ],
    }

"""Writes one project's entries in short transactions, so that everyone else can keep saving."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Greatest

from tracker.importers.creating import Batch, create
from tracker.importers.matching import CONFIDENTIAL, TAKEN
from tracker.importers.merging import merge
from tracker.importers.records import Checker
from tracker.importers.staging import Entry, Stage
from tracker.models import ImportedRow, Item, Project, Role
from tracker.permissions import require

BATCH_ITEMS = 400
BATCH_BYTES = 2 << 20


class Overtaken(Exception):
    """Another import wrote to the project, so this one's idea of what is new no longer holds."""


def last_imported_row() -> int:
    return ImportedRow.objects.aggregate(last=Max("pk", default=0))["last"]


class Writer:
    def __init__(self, key: str, checker: Checker, last_row: int) -> None:
        """`last_row` is `last_imported_row()` from before the entries were matched."""
        self._key = key
        self._options, self._report, self._people = checker.options, checker.report, checker.people
        self._last_row = last_row

    def write(self, entries: list[Entry], stage: Stage) -> Iterator[int]:
        """Yields the size of each batch once it is committed; a dry run only counts."""
        if entries and not self._report.dry_run:
            self._reserve(max(entry.number for entry in entries))
        for some in _batches(entries):
            batch = [(entry, stage.load(entry)) for entry in some]
            if self._report.dry_run:
                self._apply(Project.objects.filter(key=self._key).first(), batch)
            else:
                with self._turn() as project:
                    self._apply(project, self._still_allowed(project, batch))
            yield len(some)

    def _reserve(self, number: int) -> None:
        """Items made in Flyswat meanwhile get numbers above the ones still to be written."""
        defaults = {"name": self._key, "is_public": self._options.public}
        Project.objects.get_or_create(key=self._key, defaults=defaults)
        Project.objects.filter(key=self._key).update(last_number=Greatest("last_number", number))

    @contextmanager
    def _turn(self) -> Iterator[Project]:
        with transaction.atomic():
            project = Project.objects.select_for_update(no_key=True).get(key=self._key)
            require(self._options.actor, project, Role.ADMIN)
            if ImportedRow.objects.filter(project=project, pk__gt=self._last_row).exists():
                raise Overtaken(
                    f"Another import is writing to {self._key}. Run this one again when it ends."
                )
            yield project
            self._last_row = last_imported_row()

    def _still_allowed(self, project: Project, batch: Batch) -> Batch:
        """Since the check, someone may have taken a number or made the project public."""
        numbers = [entry.number for entry, _ in batch if entry.number and not entry.exists]
        items = Item.objects.filter(project=project, number__in=numbers)
        taken = set(items.values_list("number", flat=True))
        allowed = []
        for entry, record in batch:
            if entry.number in taken:
                self._report.refuse(entry.place, TAKEN.format(entry.key))
            elif entry.confidential and project.is_public:
                self._report.refuse(entry.place, CONFIDENTIAL.format(self._key))
            else:
                allowed.append((entry, record))
        return allowed

    def _apply(self, project: Project | None, batch: Batch) -> None:
        new = [pair for pair in batch if not pair[0].exists]
        if project and (known := [pair for pair in batch if pair[0].exists]):
            merge(project, known, self._people, self._report)
        if project and new and not self._report.dry_run:
            unnumbered = [entry for entry, _ in new if not entry.number]
            for number, entry in enumerate(unnumbered, project.last_number + 1):
                entry.number = number
            if unnumbered:
                last = F("last_number") + len(unnumbered)
                Project.objects.filter(pk=project.pk).update(last_number=last)
            create(project, new, self._people)
        self._report.outcomes["created"] += len(new)
        self._report.comments += sum(len(record.get("comments", ())) for _, record in new)


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if len(batch) == BATCH_ITEMS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

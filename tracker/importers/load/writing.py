"""Writes one project's entries in short transactions, so that everyone else can keep saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from more_itertools import constrained_batches

from tracker import actions, sql
from tracker.fields import LINKS
from tracker.importers.load import snapshots
from tracker.importers.load.checking import Checker, Record, markup_of
from tracker.importers.load.comments import loaded
from tracker.importers.load.matching import TAKEN
from tracker.importers.load.merging import Batch, merge, usernames
from tracker.importers.load.staging import Entry, Stage, stand_in_title
from tracker.models import ImportedRow, Item, Project, Role, SourceName
from tracker.permissions import require

BATCH_ITEMS = 1000
BATCH_BYTES = 4 << 20
NO_STATUS = "Found no status for {count:,} new item{s}, and took “new”."
HIDDEN = "Marked {count:,} new item{s} confidential, which only the project's members see."


class Overtaken(Exception):
    """Another import wrote to the project, so this one's idea of what is new no longer holds."""


def last_imported_row() -> int:
    return ImportedRow.objects.aggregate(last=Max("pk", default=0))["last"]


class Writer:
    def __init__(self, key: str, checker: Checker, last_row: int) -> None:
        """`last_row` is `last_imported_row()` from before the entries were matched."""
        self._key, self._checker, self._last_row = key, checker, last_row
        self._actor, self._report = checker.options.actor, checker.report

    def write(self, entries: list[Entry], stage: Stage) -> Iterator[int]:
        """Yields the size of each batch once it is committed; a dry run only counts."""
        for some in constrained_batches(
            entries, BATCH_BYTES, BATCH_ITEMS, lambda each: each.size, False
        ):
            batch = [(entry, self._settled(entry, stage.load(entry))) for entry in some]
            if self._report.dry_run:
                self._apply(Project.objects.filter(key=self._key).first(), batch)
            else:
                with self._turn() as project:
                    self._apply(project, batch := self._still_free(project, batch))
                    _store_names(project, [entry for entry, _ in batch if not entry.refused])
            yield len(some)

    def _settled(self, entry: Entry, record: Record) -> Record:
        self._checker.source_fields.settle(record)
        if entry.own_number not in (0, entry.number):
            prefix = entry.prefix if entry.prefix.endswith("-") else "#"
            record["original"].setdefault("key", f"{prefix}{entry.own_number}")
        return record

    @contextmanager
    def _turn(self) -> Iterator[Project]:
        with transaction.atomic():
            project = Project.objects.select_for_update(no_key=True).get(key=self._key)
            require(self._actor, project, Role.ADMIN)
            if ImportedRow.objects.filter(project=project, pk__gt=self._last_row).exists():
                raise Overtaken(
                    f"Another import is writing to {self._key}. Run this one again when it ends."
                )
            yield project
            self._last_row = last_imported_row()

    def _still_free(self, project: Project, batch: Batch) -> Batch:
        """Since the check, someone may have taken a number."""
        new = {entry.number: entry for entry, _ in batch if entry.number and not entry.exists}
        taken = {
            *Item.objects.filter(project=project, number__in=new).values_list("number", flat=True)
        }
        for number in taken:
            self._report.refuse(new[number].place, TAKEN.format(new[number].key))
        return [pair for pair in batch if pair[0].number not in taken]

    def _apply(self, project: Project | None, batch: Batch) -> None:
        new = [pair for pair in batch if not pair[0].exists]
        if project and (known := [pair for pair in batch if pair[0].exists]):
            merge(project, known, self._checker)
        if project and new and not self._report.dry_run:
            self._create(project, new)
        self._report.outcomes["created"] += len(new)
        self._report.comments += sum(len(record.get("comments", ())) for _, record in new)
        self._report.tallies[HIDDEN] += sum(record.get("confidential", 0) for _, record in new)
        self._report.tallies[NO_STATUS] += sum("status" not in record for _, record in new)

    def _create(self, project: Project, batch: Batch) -> None:
        numbers = project.claim_numbers([entry.number or None for entry, _ in batch])
        now, items, rows = timezone.now().replace(microsecond=0), [], []
        for number, (entry, given) in zip(numbers, batch, strict=True):
            entry.number = number
            record = {"title": stand_in_title(number), "comments": []} | given | {"number": number}
            rows.append(
                snapshots.first(record) | {"project_id": project.pk, "checksum": entry.checksum}
            )
            items.append(_as_item(record, now))
        self._checker.people.create(
            name for item in items for name in usernames(item, item["comments"])
        )
        actions.load_items(self._actor, project, items)
        sql.insert(ImportedRow, rows)


def _store_names(project: Project, entries: list[Entry]) -> None:
    """An item that keeps its key from another Flyswat needs none."""
    names = {e.number: e.names for e in entries if not e.is_flyswat or e.names != (e.key,)}
    rows = ImportedRow.objects.filter(project=project, number__in=names)
    SourceName.objects.bulk_create(
        (
            SourceName(row_id=pk, name=name)
            for pk, number in rows.values_list("pk", "number")
            for name in names[number]
        ),
        ignore_conflicts=True,
    )


def _as_item(record: Record, now: datetime) -> Record:
    """Where the source lacks a date, its earliest or latest moment stands in."""
    known = [record.get(name) for name in ("created", "updated", "closed")]
    moments = [*filter(None, known + [comment[1] for comment in record["comments"]])] or [now]
    item = {"created": min(moments), "updated": max(moments)} | record
    item = {name: value for name, value in item.items() if name not in LINKS}
    item["markup"] = markup_of(record.get("description", ""), record.get("markup"))
    item["comments"] = [loaded(comment, item["created"]) for comment in record["comments"]]
    return item

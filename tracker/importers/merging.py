"""Brings items that are already here up to date with their source.

Each field has three versions: what the last import stored, what the source says now, and what
Flyswat holds. The source's change is taken only where nobody has edited that field in Flyswat.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from tracker import fields
from tracker.actions import store
from tracker.fields.base import Difference
from tracker.importers.comment_merging import CommentChanges, merge_comments
from tracker.importers.creating import Batch, usernames
from tracker.importers.people import People
from tracker.importers.records import Record
from tracker.importers.report import Report
from tracker.importers.snapshots import DEFAULTS, remember, was
from tracker.importers.staging import Entry
from tracker.importers.vocabulary import CHOICES
from tracker.models import Change, Comment, ImportedRow, Item, Project


@dataclass
class Merge:
    """One item's way from what Flyswat holds to what it should hold."""

    entry: Entry
    record: Record
    item: Item
    row: ImportedRow
    differences: list[Difference] = field(default_factory=list)
    quiet: Record = field(default_factory=dict)  # values that have no history
    kept: list[str] = field(default_factory=list)
    comments: CommentChanges = field(default_factory=CommentChanges)

    @property
    def changes_item(self) -> bool:
        return bool(self.differences or self.quiet or self.comments.added or self.comments.edited)

    def compare(self, current: Record, edited: set[str]) -> None:
        for name in DEFAULTS:
            old = current[name]
            new: Any = self.record.get(name, old)
            if new == old or (self.row.pk and was(self.row, name, new)):
                continue
            if name == "labels" and self.row.pk:
                before = set(self.row.values["labels"])
                new = sorted(set(old) - (before - set(new)) | (set(new) - before))
            elif not self.row.pk or name in edited or not was(self.row, name, old):
                self.kept.append(name)
                continue
            if new != old:
                self.differences.append(Difference(self.item, name, old, new))
        if self.row.pk:
            self._compare_quiet()

    def _compare_quiet(self) -> None:
        item, record = self.item, self.record
        # A row that has a status speaks for its resolution and the like too, by silence as well.
        lasting = {"confidential", *(CHOICES.keys() - record.keys())}
        original = {
            name: value
            for name, value in item.original.items()
            if name in lasting or not ("status" in record or name in CHOICES)
        } | record["original"]
        if original != item.original:
            self.quiet["original"] = original
        if not self.row.created and record.get("created", item.created) != item.created:
            self.quiet["created"] = record["created"]
        if record.get("reporter") and not item.reporter_id and not self.row.values["reporter"]:
            self.quiet["reporter"] = self.row.values["reporter"] = record["reporter"]


def merge(project: Project, batch: Batch, people: People, report: Report) -> None:
    numbers = [entry.number for entry, _ in batch]
    rows = {
        row.number: row for row in ImportedRow.objects.filter(project=project, number__in=numbers)
    }
    found = Item.objects.filter(project=project, number__in=numbers).order_by("pk")
    if transaction.get_connection().in_atomic_block:
        found = found.select_for_update(no_key=True)
    items = {item.number: item for item in found.defer("description")}
    merges = []
    for entry, record in batch:
        row = rows.get(entry.number) or ImportedRow()  # unsaved for an item made in Flyswat
        if entry.number not in items:
            report.outcomes["deleted"] += 1
        elif row.checksum == entry.checksum:
            report.outcomes["unchanged"] += 1
        elif row.updated and record.get("updated", row.updated) < row.updated:
            report.outcomes["older"] += 1
        else:
            merges.append(Merge(entry, record, items[entry.number], row))
    if merges:
        _compare(merges, report)
        if not report.dry_run:
            _store(merges, people)


def _compare(merges: list[Merge], report: Report) -> None:
    items = [each.item for each in merges]
    current = fields.read([item.pk for item in items], map(fields.FIELDS.__getitem__, DEFAULTS))
    edited, comments = defaultdict(set), defaultdict(list)
    # History also shows an edit that put the imported value back.
    edits = Change.objects.filter(item__in=items, actor__isnull=False)
    for item_id, name in edits.values_list("item", "field"):
        edited[item_id].add(name)
    for comment in Comment.objects.filter(item__in=items).select_related("author"):
        comments[comment.item_id].append(comment)
    for each in merges:
        each.compare(current[each.item.pk], edited[each.item.pk])
        if each.row.pk:
            incoming = each.record.get("comments", [])
            each.comments = merge_comments(incoming, each.row, comments[each.item.pk])
        if each.kept:
            report.kept_edits.append(f"{each.entry.key}: {', '.join(each.kept)}")
        report.outcomes["updated" if each.changes_item else "unchanged"] += 1
        report.comments += len(each.comments.added)


def _store(merges: list[Merge], people: People) -> None:
    merges = [each for each in merges if each.row.pk]
    users = people.ids(usernames([(each.entry, each.record) for each in merges]))
    now = timezone.now().replace(microsecond=0)
    updated = {}
    for each in merges:
        touched_here = each.item.updated != each.row.updated and each.row.updated is not None
        dated = [when for _, when, _ in each.comments.added if when]
        when = each.record.get("updated") or max(dated, default=now if each.changes_item else None)
        if when and (touched_here or "updated" not in each.record):
            when = max(when, each.item.updated)
        updated[each.item] = when or each.item.updated
    # The events are dropped: an import notifies no one.
    store.update(None, [difference for each in merges for difference in each.differences])
    Comment.objects.bulk_create(
        Comment(item=each.item, author_id=users[author], created=when or now, body=body)
        for each in merges
        for author, when, body in each.comments.added
    )
    Comment.objects.bulk_update([one for each in merges for one in each.comments.edited], ["body"])
    for each in merges:
        if "reporter" in each.quiet:
            each.quiet["reporter"] = users[each.quiet["reporter"]]
        if each.quiet or each.differences or updated[each.item] != each.item.updated:
            Item.objects.filter(pk=each.item.pk).update(updated=updated[each.item], **each.quiet)
        remember(each.row, each.record, each.entry.checksum)
        each.row.save()

"""Joins the links between items, once every item of the import is here.

As with any field, only what the source has changed since the last import is changed here.
"""

from collections.abc import Collection, Iterable

from django.db import transaction
from more_itertools import chunked

from tracker import actions, fields, permissions, sql
from tracker.fields import LINKS
from tracker.fields.base import Values
from tracker.fields.links import ItemLinks
from tracker.importers.load.checking import Checker
from tracker.importers.load.staging import Entry, Stage
from tracker.models import ImportedRow

BATCH = 500
LINKED = "Changed the links of {count:,} item{s}."
MISSING = "Left out {count:,} link{s} to items that are not here. Import this again once they are."
REFUSED = "Left out links of {count:,} item{s} that would make a circle, or mark an open duplicate."


class Linker:
    def __init__(self, checker: Checker, coming: Collection[str], refused: Collection[str]) -> None:
        """`coming` has the keys that the files bring, and `refused` those that name other items."""
        self._checker, self._coming, self._refused = checker, coming, refused
        self._actor, self._report = checker.options.actor, checker.report

    def link(self, project: str, entries: Iterable[Entry], stage: Stage) -> None:
        for batch in chunked(entries, BATCH):
            records = {entry.key: stage.load(entry) for entry in batch}
            said = {
                key: {name: [*map(self._here, record[name])] for name in LINKS if name in record}
                for key, record in records.items()
            }
            named = [key for links in said.values() for keys in links.values() for key in keys]
            ids = self._ids({*named} - {*self._refused})
            awaited = self._coming if self._report.dry_run else ()
            self._report.tallies[MISSING] += sum(k not in ids and k not in awaited for k in named)
            if not self._report.dry_run:
                self._write(project, batch, said, ids)

    @transaction.atomic
    def _write(
        self, project: str, batch: list[Entry], said: dict[str, Values], ids: dict[str, int]
    ) -> None:
        items = permissions.visible_items(self._actor).filter(project__key=project)
        numbers = [entry.number for entry in batch]
        pks = dict(items.filter(number__in=numbers).values_list("number", "pk"))
        rows = ImportedRow.objects.filter(project__key=project, number__in=pks)
        current = fields.read(pks.values(), LINKS.values())
        wishes, remembered = {}, {}
        for row in rows:
            pk, before = pks[row.number], row.values.get("links", {})
            now = {
                name: sorted(ids[key] for key in keys if key in ids)
                for name, keys in said[f"{project}-{row.number}"].items()
            }
            if wish := _wish(before, now, current[pk]):
                wishes[pk] = wish
                remembered[row.pk] = {"values": row.values | {"links": before | now}}
        sql.update(ImportedRow, remembered)
        new = {pks.get(entry.number, 0) for entry in batch if not entry.exists}
        plan = actions.link_items(self._actor, wishes, new)
        self._report.tallies[LINKED] += len({each.item.pk for each in plan.differences} - new)
        self._report.tallies[REFUSED] += len({item for item, _ in plan.passed_over})

    def _here(self, key: str) -> str:
        """Rows that go into another project take their links with them."""
        project, _, number = key.partition("-")
        into = self._checker.options.into
        return f"{into}-{number}" if into and project in self._checker.source_projects else key

    def _ids(self, keys: Collection[str]) -> dict[str, int]:
        visible = permissions.visible_items(self._actor).select_related("project")
        found = visible.only("number", "project__key")
        return {
            k: item.pk for some in chunked(keys, BATCH) for k, item in found.by_key(some).items()
        }


def _wish(before: Values, now: Values, current: Values) -> Values:
    wish: Values = {}
    for name, new in now.items():
        field, old = LINKS[name], before.get(name, [])
        if isinstance(field, ItemLinks):
            wish |= field.edit(old, new)
        elif new != old and [*filter(None, [current[name]])] in ([], old):
            wish[name] = new[0] if new else None
    return wish

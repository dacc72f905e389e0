"""Joins the links between items, once every item of the import is here.

An imported row remembers each link by the source's name for the other item, with that item's id
or, until a file brings it, None. As with any field, only what the source has changed since the
last import is changed here.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from django.db import transaction
from django.db.models import Q
from more_itertools import chunked, map_reduce

from tracker import actions, fields, permissions, sql
from tracker.fields import LINKS
from tracker.fields.base import Values
from tracker.fields.links import ItemLinks
from tracker.importers.load.naming import origin
from tracker.importers.load.staging import Entry, Stage
from tracker.importers.options import Options
from tracker.importers.report import Report
from tracker.models import ImportedRow, Item, Mention, Role, SourceName

Said = dict[int, dict[str, list[str]]]
"""Names of items, by a row's number and the field."""

BATCH = 500
LINKED = "Changed the links of {count:,} item{s} that were already here."
MISSING = "Kept {count:,} link{s} to items that are not here, to join when an import brings them."
STRANGER = "Left out {count:,} link{s} to refused rows."
REFUSED = "Left out links of {count:,} item{s} that would make a circle, or mark an open duplicate."


class Linker:
    def __init__(
        self, options: Options, report: Report, accepted: list[Entry], refused: Iterable[Entry]
    ) -> None:
        self._options, self._report, self._actor = options, report, options.actor
        self._visible = permissions.visible_items(self._actor).select_related("project")
        self._visible = self._visible.only("number", "project__key")
        self._accepted = accepted
        # Two sources may have one name for two items. This import means its own.
        renumbered = [each for each in accepted if each.own_number not in (0, each.number)]
        self._renumbered = {name: entry for entry in renumbered[::-1] for name in entry.names}
        for entry in (each for each in accepted if renumbered and each.own_number == each.number):
            for name in self._renumbered.keys() & entry.names:
                del self._renumbered[name]
        self._refused = {name for entry in refused for name in entry.names}
        self._refused -= {name for name in self._names() if name in self._refused}
        self._missing: Counter[str] = Counter()

    def link(self, project: str, entries: list[Entry], stage: Stage) -> None:
        linked = (e for e in entries if e.has_links or (e.exists and e.has_links is False))
        for batch in chunked(linked, BATCH):
            records = [stage.load(entry) for entry in batch]
            said = [{name: each[name] for name in LINKS if name in each} for each in records]
            names = [name for links in said for some in links.values() for name in some]
            # Only Flyswat's own format can mean an item that was made here.
            is_any = all(entry.is_flyswat for entry in batch) and not self._options.into
            ids = self._ids(project, {*names} - self._refused, self._report.projects, is_any)
            self._report.tallies[STRANGER] += sum(name in self._refused for name in names)
            self._missing.update(n for n in names if n not in ids and n not in self._refused)
            if not self._report.dry_run:
                numbered = {entry.number: links for entry, links in zip(batch, said, strict=True)}
                self._write(project, numbered, ids, {e.number for e in batch if not e.exists})
        renumbered = Item.objects.filter(
            project__key=project, original__key__regex=f"^(#|{project}-)"
        )
        if not self._report.dry_run and renumbered.exists():
            for batch in chunked(entries, BATCH):
                self._follow_new_numbers(project, batch)

    def join_awaited(self) -> None:
        """The links of earlier imports, whose other ends may have come with this one."""
        own = permissions.projects_with_role(self._actor, Role.ADMIN)
        waiting = ImportedRow.objects.filter(project__in=own, awaits_links=True)
        found = waiting.values_list("project__key", "pk")
        for project, pks in map_reduce(found, lambda row: row[0], lambda row: row[1]).items():
            for batch in chunked(pks, BATCH):
                rows = dict(waiting.filter(pk__in=batch).values_list("number", "values__links"))
                awaited = {number: _awaited(links) for number, links in rows.items()}
                ids = self._ids(project, set().union(*awaited.values()))
                if said := {
                    number: {field: [*names] for field, names in links.items()}
                    for number, links in rows.items()
                    if not awaited[number].isdisjoint(ids)
                }:
                    self._write(project, said, ids, set())

    def finish(self) -> None:
        if self._missing and self._report.dry_run:  # It has stored none of the names.
            for name in self._names():
                self._missing.pop(name, None)
        self._report.tallies[MISSING] += self._missing.total()
        self._accepted.clear()

    def _names(self) -> Iterator[str]:
        return (name for entry in self._accepted for name in entry.names)

    @transaction.atomic
    def _write(self, project: str, said: Said, ids: dict[str, int], new: Collection[int]) -> None:
        items = self._visible.filter(project__key=project, number__in=said)
        pks = dict(items.values_list("number", "pk"))
        current = fields.read(pks.values(), LINKS.values())
        wishes, remembered = {}, {}
        for row in ImportedRow.objects.filter(project__key=project, number__in=pks):
            pk, before = pks[row.number], row.values.get("links", {})
            now = before | {
                field: {
                    name: before.get(field, {}).get(name) or ids.get(name)
                    for name in names
                    if name not in self._refused
                }
                for field, names in said[row.number].items()
            }
            now = {field: names for field, names in now.items() if names}
            if now != before:
                wishes[pk] = _wish(before, now, current[pk])
                values = row.values | {"links": now}
                remembered[row.pk] = {"values": values, "awaits_links": bool(_awaited(now))}
        sql.update(ImportedRow, remembered)
        new = {pks[number] for number in pks.keys() & new}
        plan = actions.link_items(self._actor, wishes, new)
        self._report.tallies[LINKED] += len({each.item.pk for each in plan.differences} - new)
        self._report.tallies[REFUSED] += len({item for item, _ in plan.passed_over})

    def _follow_new_numbers(self, project: str, batch: list[Entry]) -> None:
        """In their texts, `#12` and `WEB-12` mean the source's 12, whatever its number here."""
        prefixes = {entry.number: entry.prefix for entry in batch}
        imported = ImportedRow.objects.filter(project__key=project, number__in=prefixes)
        # The times of the source's comments, which tell them from those written here.
        times = {
            number: {second for _, second, _ in marks}
            for number, marks in imported.values_list("number", "values__comments")
        }
        mentions = Mention.objects.filter(
            ~Q(written="") | Q(key__regex=rf"^{project}-\d+$"),
            item__project__key=project,
            item__number__in=times,
            change=None,
        ).values_list("pk", "item__number", "comment__created", "key", "written")
        rows = [
            (pk, prefixes[number] + text[1:] if text[0] == "#" else text, text)
            for pk, number, when, key, written in mentions
            if (text := written or key)
            and (not when or {int(when.timestamp()), None} & times[number])
        ]
        keys = self._keys(project, {name for _, name, _ in rows})
        # A name that nothing has yet stays in the key's place, and is looked up when shown.
        meant = {pk: {"key": keys.get(name, name), "written": text} for pk, name, text in rows}
        sql.update(Mention, meant)

    def _keys(
        self, project: str, names: Collection[str], nearby: Collection[str] = ()
    ) -> dict[str, str]:
        """Of imported items. `Redmine#12` may be any Redmine's, so it must be here or `nearby`."""
        keys = {name: self._renumbered[name].key for name in self._renumbered.keys() & names}
        for some in chunked({*names} - keys.keys(), BATCH):
            for name, item in SourceName.objects.items({*some}, self._visible, project).items():
                if origin(name.rstrip("0123456789")) or item.project.key in (project, *nearby):
                    keys[name] = item.key
        return keys

    def _ids(
        self,
        project: str,
        names: Collection[str],
        nearby: Collection[str] = (),
        is_any: bool = False,
    ) -> dict[str, int]:
        keys = ({name: name for name in names} if is_any else {}) | self._keys(
            project, names, nearby
        )
        items = self._visible.by_key({*keys.values()})
        return {name: items[key].pk for name, key in keys.items() if key in items}


def _awaited(links: Values) -> set[str]:
    return {name for names in links.values() for name, pk in names.items() if pk is None}


def _wish(before: Values, now: Values, current: Values) -> Values:
    wish: Values = {}
    for name in before.keys() | now.keys():
        old, new = ([*filter(None, each.get(name, {}).values())] for each in (before, now))
        if isinstance(field := LINKS[name], ItemLinks):
            wish |= field.edit(old, new)
        elif new[:1] != old[:1] and [*filter(None, [current[name]])] in ([], old[:1]):
            wish[name] = new[0] if new else None
    return wish

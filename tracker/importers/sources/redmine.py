"""Redmine's CSV export, in the language of whoever exported it, and its REST replies."""

import re
from typing import Any

from tracker.importers import words
from tracker.importers.options import Options
from tracker.importers.sources.base import Row
from tracker.importers.sources.objects import JsonSource, Object, Part, number
from tracker.importers.sources.table import Table, TableSource
from tracker.importers.values import confidential
from tracker.importers.values.spelling import squeeze

RELATION = re.compile(r"([^#(]*)(?:\([^()]*\) *)?#(\d+)")  # "Follows (2 days) #12"
UNREAD = "Left out {count:,} related issue{s} with no number."
RENAMED = {"id": "number", "subject": "title", "description": "description"} | {
    "created_on": "created",
    "updated_on": "updated",
    "closed_on": "closed",
    "due_date": "due",
    "estimated_hours": "estimate",
}
NAMED = {"tracker": "type", "status": "status", "priority": "priority", "author": "reporter"}
# It leaves these out where they are empty.
OPTIONAL = {"assigned_to": "owner", "fixed_version": "milestone"}
ENDS = ("issue_id", "issue_to_id")
# What a relation means at its first issue and at its second. A duplicate's own row names its
# original, so the original's has nothing to add.
RELATIONS = {
    "relates": ("related", "related"),
    "blocks": ("blocks", "blocked_by"),
    "blocked": ("blocked_by", "blocks"),
    "duplicates": ("duplicate_of", "mirror"),
    "duplicated": ("mirror", "duplicate_of"),
}


class RedmineCsv(TableSource):
    tracker = "Redmine"
    has_custom_fields = True
    languages = "redmine"
    signs = "# + :title + :type, tracker + :title, # + % done, # + :title + :links"

    def __init__(self, table: Table, options: Options) -> None:
        super().__init__(table, options)
        self.dates.orders = {".": "dmy", "-": "dmy"}  # Only with slashes can the month come first.

    def read(self, row: Row) -> None:
        super().read(row)
        if "links" in self.found:
            parts = re.split(r"(?<=\d),", self.first("links"))
            found = [each.groups() for each in map(RELATION.match, parts) if each]
            self.report.tallies[UNREAD] += bool(self.first("links")) * (len(parts) - len(found))
            self.add_links(row, [(self._field(kind), kind.strip(), n) for kind, n in found])

    def _field(self, kind: str) -> str | None:
        return self.words["links"].get(squeeze(kind)) or words.meaning("links", squeeze(kind))


class RedmineJson(JsonSource):
    tracker = "Redmine"

    def likeness(self, value: Object) -> int:
        has_parts = any(type(value.get(name)) is dict for name in ("tracker", "status", "project"))
        return 5 * ("subject" in value and "id" in value and has_parts)

    def read(self, item: Part, page: Part) -> Row:
        row: Row = item.rename(RENAMED) | {"custom": {}}
        row |= {ours: item.part(name).name("name") for name, ours in NAMED.items() if name in item}
        row |= {ours: item.part(name).name("name") for name, ours in OPTIONAL.items()}
        if (is_closed := item.part("status").take("is_closed")) is not None:
            row |= {"is_closed": is_closed is True, "status_hint": "open"}
        row["labels"] = [*filter(None, [item.part("category").name("name")])]
        row["parent"] = item.part("parent").name("id")
        row["original"] = {"project": item.part("project").name("name") or ""}
        row["custom"]["Start date"] = item.take("start_date")
        for field in item.each("custom_fields"):
            title, value = str(field.take("name")), field.take("value")
            if confidential.is_mark(title[:100]):
                self.mark(title[:100], value)
            else:
                row["custom"][f"{title} 2" if row["custom"].get(title) else title] = value
        if "journals" in item:
            notes = [each for each in item.each("journals") if each.members.get("notes")]
            row["comments"] = [*map(self._comment, notes)]
        if "relations" in item:
            self.add_links(row, [_relation(each, row["number"]) for each in item.each("relations")])
        return row

    def _comment(self, journal: Part) -> Any:
        author = journal.part("user").name("name")
        return self.comment(journal, author, journal.take("created_on"), journal.take("notes"))


def _relation(relation: Part, own: Any) -> tuple[str | None, str, Any]:
    """Both issues list it alike, from the first to the second."""
    kind, ends = str(relation.take("relation_type")), [*map(relation.take, ENDS)]
    is_second = number(ends[0]) != number(own)
    return RELATIONS.get(squeeze(kind), (None, None))[is_second], kind, ends[not is_second]

"""Jira's CSV export, in the language of whoever exported it."""

import re
from collections import defaultdict
from typing import Any

from tracker.importers.options import Options
from tracker.importers.sources.base import Id, Row
from tracker.importers.sources.jira.fields import MACHINERY, link_field
from tracker.importers.sources.table import Table, TableSource
from tracker.importers.sources.table.header import bracketed, custom_title
from tracker.importers.values.choices import nearest
from tracker.importers.values.spelling import fold, squeeze

COMMENT = re.compile(r"(\d[^;\n]{4,30}\d:\d\d[^;\n]{0,12});([^;\n]{0,150});(.*)", re.DOTALL)
ACCOUNT_ID = re.compile(r"[0-9a-f]{24}|\w{2,8}:[0-9a-f-]{36}(:[0-9a-f-]{36})?")


class JiraCsv(TableSource):
    tracker = "Jira"
    may_hold_jira_markup = True
    languages = "jira"
    signs = ":key, :category, :title + :id, :title + :type"
    roles = {"category": "Status category"}

    def __init__(self, table: Table, options: Options) -> None:
        self._kinds: dict[int, tuple[str | None, str]] = {}  # of link, by column
        super().__init__(table, options)
        self._accounts = self._account_names()

    @classmethod
    def likeness(cls, table: Table) -> int:
        return super().likeness(table) + any(map(COMMENT.match, table.examples.values()))

    def role_of(self, index: int) -> tuple[str, int]:
        role, rank = super().role_of(index)
        name = self.table.names[index]
        before, kind = bracketed(name)
        if rank >= 0 and (way := self.words["link_columns"].get(squeeze(before))):
            self._kinds[index] = link_field(kind, way == "outward"), kind
            return "links", 0
        return (
            ("ignored", 0)
            if rank >= 0 and MACHINERY.fullmatch(custom_title(name))
            else (role, rank)
        )

    def assign(self) -> dict[str, list[int]]:
        """An export without keys has only the ids to number its items by."""
        roles = super().assign()
        return roles if "key" in roles or "id" not in roles else roles | {"key": roles["id"]}

    def describe(self) -> None:
        super().describe()
        for index in self.indexes.get("parent", ()):
            if self.table.examples.get(index, "").isdigit():
                self.report.ids[self.table.names[index]] = None

    def read(self, row: Row) -> None:
        super().read(row)
        row["status_hint"] = nearest("status", self.first("category")) or row.get("status_hint")
        if "links" in self.found:
            cells = self.found["links"].items()
            self.add_links(
                row, [(*self._kinds[i], n) for i, cell in cells for n in self.links(cell)]
            )

    def links(self, cell: str) -> list[str]:
        has_ids = "id" in self.indexes
        return [Id(each) if has_ids and each.isdigit() else each for each in super().links(cell)]

    def people(self, cell: str) -> list[str]:
        return [self._accounts.get(name, name) for name in super().people(cell)]

    def comments(self, cell: str) -> Any:
        if found := COMMENT.fullmatch(cell):
            return [
                {
                    "created": found[1],
                    "author": self._accounts.get(found[2], found[2]),
                    "body": found[3],
                }
            ]
        return super().comments(cell)

    def _account_names(self) -> dict[str, str]:
        """The names behind the account ids that sign Cloud's comments, from any row."""
        positions = defaultdict(list)
        for index, name in enumerate(self.table.names):
            positions[fold(name)].append(index)
        pairs: list[tuple[int, int]] = []
        for name, ids in positions.items():
            if "id" in name.split():
                # Whatever the language, n columns of names are followed by n columns of ids.
                before = [index - len(ids) for index in ids if index >= len(ids)]
                named = name.endswith(" id") and positions.get(name.removesuffix(" id"))
                pairs += zip(ids, named or before, strict=False)
        accounts: dict[str, str] = {}
        for _, cells in self.table.body() if pairs else ():
            for pair in pairs:
                if isinstance(cells, list) and max(pair) < len(cells):
                    account, name = (cells[index].strip() for index in pair)
                    if name and ACCOUNT_ID.fullmatch(account):
                        accounts.setdefault(account, name)
        return accounts

"""Azure DevOps' CSV export of a query, flat or as a tree."""

import re

from tracker.importers.options import Options
from tracker.importers.sources.base import Row
from tracker.importers.sources.table import Table, TableSource
from tracker.importers.values import rich_text

LEVEL = re.compile(r"title(\d+)")
REWRITTEN = "Rewrote {count:,} text{s} from HTML as Markdown."


class Azure(TableSource):
    tracker = "Azure"
    has_custom_fields = True
    signs = "work item type + title, work item type + title 1, iteration path, area path"
    columns = {
        "description": "description, repro steps, system info, acceptance criteria",
        "status": "state",
        "why_closed": "resolved reason, reason",
        "updated": "changed date",
        "closed": "closed date",
        "closer": "closed by",
        "due": "due date, target date",
        "estimate": "story points, effort, size, original estimate",  # The last is in hours.
        "sprint": "iteration path",
        "comments": "history, discussion",
        "ignored": """rev, watermark, area id, iteration id, changed by, state change date,
            comment count, attached file count, related link count, external link count,
            hyperlink count, stack rank, backlog priority, authorized as, authorized date,
            revised date, node name""",
    }
    senses = {
        "status": {"in_progress": "committed", "closed": "removed, cut", "open": "design"},
        "type": {"feature": "product backlog item, requirement", "task": "issue, impediment"},
        # Its priorities run from 1 to 4, and start at 2.
        "priority": {"high": "1", "medium": "2", "low": "3, 4"},
        "resolution": {"wontfix": "removed, cut, deferred"},
    }

    def __init__(self, table: Table, options: Options) -> None:
        super().__init__(table, options)
        self._above: dict[int, str] = {}  # the last id at each level of the tree

    def role_of(self, index: int) -> tuple[str, int]:
        """An item is resolved some time before it is closed."""
        role, rank = super().role_of(index)
        if role == "closed" and rank > 0 and "closeddate" in self.table.squeezed:
            return "closed" if self.table.squeezed[index] == "closeddate" else "", rank
        return role, rank

    def tidy(self, role: str, cell: str, index: int) -> str:
        if role in ("description", "comments", "custom") and rich_text.HTML.search(cell):
            self.report.tallies[REWRITTEN] += 1
            return rich_text.from_html(cell)
        if role == "sprint" and ("\\" in cell or not cell[-1].isdigit()):
            # It starts with the project, which by itself is no sprint.
            cell = cell.partition("\\")[2]
        return super().tidy(role, cell, index)

    def read(self, row: Row) -> None:
        """In a tree, each level has its titles in a column of its own."""
        super().read(row)
        column = next((self.table.squeezed[index] for index in self.found["title"]), "")
        if found := LEVEL.fullmatch(column):
            level = int(found[1])
            self._above = {at: key for at, key in self._above.items() if at < level}
            if not row.get("parent") and level - 1 in self._above:
                row["parent"] = self._above[level - 1]
            self._above[level] = row.get("key", "")

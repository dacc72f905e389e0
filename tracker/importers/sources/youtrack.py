"""YouTrack's CSV export."""

import re

from tracker.importers.sources.base import KEY
from tracker.importers.sources.table import Table, TableSource

# It writes something in each empty field: "Unscheduled", "No Subsystem", or that translated.
UNSET = {"unscheduled", "unknown"}
NO = re.compile(r"(?:no|нет|keine?|aucune?|sin|sem) (\w+).*")


class YouTrack(TableSource):
    tracker = "YouTrack"
    has_custom_fields = True
    signs = "issue id + summary + state, issue id + project + summary + reporter"
    columns = {
        "key": "issue id",
        "status": "state, stage",
        "component": "subsystem",
        "parent": "subtask of",
        "blocked_by": "depends on",
        "blocks": "is required for",
        "duplicate_of": "duplicates",
        "ignored": "votes, parent for, is duplicated by",
    }
    senses = {
        "status": {"closed": "incomplete, can't reproduce", "open": "to be discussed"},
        "type": {"bug": "cosmetics, exception"},
    }
    lists = ("sprint", "affects", "milestone")

    @classmethod
    def likeness(cls, table: Table) -> int:
        """Jira has these names too, but its ids are bare numbers."""
        ids = (
            table.examples.get(i, "") for i, name in enumerate(table.squeezed) if name == "issueid"
        )
        return super().likeness(table) + 3 * any(KEY.fullmatch(id) and "-" in id for id in ids)

    def tidy(self, role: str, cell: str, index: int) -> str:
        text = super().tidy(role, cell, index)
        found = NO.fullmatch(text[:200].lower())
        if role in self.lists:
            return "" if found or text.lower() in UNSET else text
        is_unset = text in ("?", "Next Build") or (
            found and self.table.squeezed[index].startswith(found[1])
        )
        return (
            "" if is_unset and role in ("component", "custom", "keep", "estimate", "due") else text
        )

"""Shortcut's CSV export of stories, and that of Clubhouse, as it was once called."""

import re

from tracker.importers.sources.base import Row, add_to_description, checklist
from tracker.importers.sources.table import TableSource

OFFSET = re.compile(r"([+-]?)(\d\d?)(?::?(\d\d))?")
STEP = re.compile(r"(?:^|;)\s*\[([ xX]?)\] ?")


class Shortcut(TableSource):
    tracker = "Shortcut"
    has_custom_fields = True
    signs = "name + requester + owners, name + is completed + state, utc offset, epic labels"
    columns = {
        "title": "name",
        "owner": "owners",
        "status": "state",
        "is_closed": "is completed, is archived",
        "sprint": "iteration",
        "epic": "epic",
        "steps": "tasks",
        "offset": "utc offset",
        "ignored": """moved at, external ticket count, is blocked, is a blocker, epic labels,
            epic id, project id, iteration id, team id, workflow id, milestone id, epic state,
            epic is archived, epic created at, epic started at, epic due date,
            epic planned start date, milestone created at, milestone started at,
            milestone categories""",
        "milestone_due": "milestone due date",
    }
    roles = {"steps": "Checklist", "offset": "Time zone", "milestone_due": "Milestone's due date"}
    senses = {"status": {"qa": "ready for deploy"}}

    def read(self, row: Row) -> None:
        super().read(row)
        if offset := OFFSET.fullmatch(self.first("offset")):
            zone = f" {offset[1] or '+'}{int(offset[2]):02}:{offset[3] or '00'}"
            for name in ("created", "updated", "closed"):
                if re.search(r" \d\d?:\d\d(:\d\d)?\Z", row.get(name, "")):
                    row[name] += zone
        row["milestone_plan"] = self.first("milestone_due"), False
        before, *parts = STEP.split(self.first("steps"))
        steps = [(False, step) for step in before.split(";") if step]
        steps += (
            (tick in ("x", "X"), text) for tick, text in zip(parts[::2], parts[1::2], strict=True)
        )
        add_to_description(row, checklist(steps))

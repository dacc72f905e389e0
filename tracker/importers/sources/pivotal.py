"""Pivotal Tracker's CSV export."""

import re
from itertools import chain, repeat
from typing import Any

from tracker.importers.sources.base import Row, add_to_description, checklist
from tracker.importers.sources.table import TableSource
from tracker.importers.sources.table.header import REPEAT

SIGNATURE = re.compile(r"\(([^()\n]{1,150}) - (\w{3} \d\d?, \d{4})\)\s*\Z")
STEPS = {"task": "step", "taskstatus": "step_status"}


class Pivotal(TableSource):
    tracker = "Pivotal"
    signs = "requested by + owned by, current state, accepted at"
    columns = {"status": "current state", "closed": "accepted at"}
    roles = {"step": "Checklist", "step_status": "Checklist's ticks"}
    senses = {"status": {"qa": "finished", "in_progress": "rejected", "closed": "accepted"}}
    takes_many = TableSource.takes_many | {*STEPS.values()}

    def role_of(self, index: int) -> tuple[str, int]:
        """Beside a story's title, Task and Task Status are repeated for its steps."""
        role, rank = super().role_of(index)
        step = STEPS.get(REPEAT.sub("", self.table.squeezed[index]))
        has_title = not {"title", "story"}.isdisjoint(self.table.squeezed)
        return (step, 0) if step and has_title and rank >= 0 else (role, rank)

    def comments(self, cell: str) -> Any:
        if found := SIGNATURE.search(cell, max(0, len(cell) - 200)):
            return [
                {"author": found[1], "created": found[2], "body": cell[: found.start()].rstrip()}
            ]
        return super().comments(cell)

    def read(self, row: Row) -> None:
        super().read(row)
        ticks = chain(
            (each.lower() == "completed" for each in self.texts("step_status")), repeat(False)
        )
        add_to_description(row, checklist(zip(ticks, self.texts("step"), strict=False)))

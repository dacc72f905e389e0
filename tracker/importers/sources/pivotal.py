"""Pivotal Tracker's CSV export."""

import re
from itertools import zip_longest
from typing import Any

from tracker.importers.sources.base import Row
from tracker.importers.sources.table import TableSource
from tracker.importers.sources.table.header import REPEAT

SIGNATURE = re.compile(r"\(([^()\n]{1,150}) - (\w{3} \d\d?, \d{4})\)\s*\Z")
STEPS = {"task": "step", "taskstatus": "step_status"}


class Pivotal(TableSource):
    signs = "requested by + owned by"
    columns = {"status": "current state", "closed": "accepted at"}
    roles = {"step": "Checklist", "step_status": "Checklist's ticks"}
    statuses = {"finished": "qa", "rejected": "in_progress", "accepted": "closed"}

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
        if steps := self.texts("step"):
            ticks = [
                "x" if text.lower() == "completed" else " " for text in self.texts("step_status")
            ]
            pairs = zip_longest(ticks[: len(steps)], steps, fillvalue=" ")
            checklist = "\n".join(f"- [{tick}] {step}" for tick, step in pairs)
            row["description"] = f"{row.get('description', '')}\n\n{checklist}".lstrip()

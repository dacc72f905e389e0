"""MantisBT's CSV export, in the language of whoever exported it."""

import re
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError

from tracker.importers import words
from tracker.importers.report import UnreadableFile
from tracker.importers.sources.table import Table, TableSource
from tracker.importers.values.spelling import squeeze

# "@ada (private) 2024-03-01 09:15", perhaps with the time spent, above each note.
NOTE = re.compile(
    r"(?:\A|\n[-=]{3}\n)@(?P<author>[^\n]{1,150}?)(?: \([^()\n]{1,50}\))?"
    r" (?P<created>\d[\d./-]{7,9} \d\d?:\d\d(?::\d\d)?)(?P<rest>[^\n]{0,100})\n"
)
PRIVATE_NOTE = re.compile(r"^@[^\n(]{1,150} \([^()\n]{1,50}\) ", re.MULTILINE)  # With any date.
PADDED_ID = re.compile(r"0\d{6}")
# The roles of its default columns. Its versions differ in their wording, but not in their order.
DEFAULT = (
    *("key", "keep", "reporter", "owner", "priority", "severity", "", "affects", "component"),
    *(
        "created",
        "",
        "",
        "",
        "confidential",
        "updated",
        "title",
        "status",
        "why_closed",
        "milestone",
    ),
)


class Mantis(TableSource):
    tracker = "Mantis"
    has_custom_fields = True
    languages = "mantis"
    signs = """:title + :confidential, :key + :title + :created + :component,
        :key + :title + :reporter + :severity + :why_closed + :updated"""
    takes_many = TableSource.takes_many | {"milestone"}

    @classmethod
    def likeness(cls, table: Table) -> int:
        return super().likeness(table) + 3 * bool(PADDED_ID.fullmatch(table.examples.get(0, "")))

    def role_of(self, index: int) -> tuple[str, int]:
        """Its languages name the view status in many ways, some as they name the status."""
        role, rank = super().role_of(index)
        if rank < 0:
            return role, rank
        if len(self.table.names) == len(DEFAULT) and self._is_view_status(
            DEFAULT.index("confidential")
        ):
            role = role or DEFAULT[index]
        if self._is_view_status(index) and role != "component":
            return "confidential", rank
        # Some call the description what they call the summary.
        is_repeat = self.table.names[index] in self.table.names[:index]
        return ("description", rank) if role == "title" and is_repeat else (role, rank)

    def _is_view_status(self, index: int) -> bool:
        own, values = self.words["answers"], map(squeeze, self.table.samples[index])
        answers = {own.get(each) or words.meaning("answers", each) for each in values}
        return bool(answers) and answers <= {"public", "private"}

    def tidy(self, role: str, cell: str, index: int) -> str:
        """A due date that is not set is the start of 1970, and an id is 0."""
        with suppress(ValidationError, UnreadableFile):
            if role == "due" and self.dates.read_day(cell, "due date") < "1971":
                return ""
        is_zero = role == "duplicate_of" and not cell.strip("0. ")
        return "" if is_zero else super().tidy(role, cell, index)

    def comments(self, cell: str) -> Any:
        heads = [*NOTE.finditer(cell)]
        if not heads or heads[0].start():
            return super().comments(cell)
        ends = [*(head.start() for head in heads[1:]), len(cell)]
        notes = [
            {"author": head["author"], "created": head["created"]}
            | {"body": f"{cell[head.end() : end]}\n\n{head['rest']}".strip()}
            for head, end in zip(heads, ends, strict=True)
        ]
        return notes[::-1]  # It lists the newest first.

    def mark(self) -> str | None:
        """A private note hides its whole item."""
        has_private = PRIVATE_NOTE.search(self.first("comments"))
        return "true" if has_private else super().mark()

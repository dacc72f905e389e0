"""Flyswat's own exports: the item format, and CSV."""

from collections.abc import Iterator

from tracker.exports.item_format import EXPORTED
from tracker.importers.sources.base import JsonSource, Object, Row, comments_in
from tracker.importers.sources.table import TableSource

# A mark is read from any JSON, under this name and others.
ITEM_FIELDS = {"key", "comments", "markup", *(field.name for field in EXPORTED)} - {"confidential"}
COMMENT_FIELDS = {"author", "created", "body", "markup"}


class ItemFormat(JsonSource):
    """Also reads the JSON that no tracker claims."""

    may_hold_jira_markup = True

    def likeness(self, value: Object) -> int:
        return 1

    def rows(self, value: Object) -> Iterator[Row]:
        for comment in comments_in(value):
            self.known(comment, COMMENT_FIELDS)
        yield self.known(value, ITEM_FIELDS) | {"whole_original": "original" in value}


class FlyswatCsv(TableSource):
    may_hold_jira_markup = True
    signs = """key + title + type + status + priority + owner + reporter + labels + milestone
        + estimate + created + updated + description + comments + original"""

    def role_of(self, index: int) -> tuple[str, int]:
        role, rank = super().role_of(index)
        if role == "keep" and rank >= 0 and self.table.squeezed[index] == "resolution":
            return "resolution", rank
        return role, rank

    def tidy(self, role: str, cell: str) -> str:
        """Here "None" is a name, and a line end is part of the text."""
        return cell

    def read(self, row: Row) -> None:
        super().read(row)
        row["whole_original"] = "original" in self.found

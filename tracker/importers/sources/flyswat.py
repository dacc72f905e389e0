"""Flyswat's own exports: the item format, and CSV."""

from tracker.exports.item_format import EXPORTED
from tracker.importers.sources.base import Row
from tracker.importers.sources.objects import JsonSource, Object, Part
from tracker.importers.sources.table import TableSource

# A mark is read from any JSON, under this name and others.
FIELDS = {"key", "comments", "markup", *(field.name for field in EXPORTED)} - {"confidential"}
ITEM = {name: name for name in FIELDS}
COMMENT = {name: name for name in ("author", "created", "body", "markup")}


class ItemFormat(JsonSource):
    """Also reads the JSON that no tracker claims."""

    tracker = "Flyswat"
    is_flyswat = may_hold_jira_markup = True

    def likeness(self, value: Object) -> int:
        return 1

    def read(self, item: Part, page: Part) -> Row:
        row: Row = item.rename(ITEM) | {"whole_original": "original" in item}
        if type(row.get("closed")) is bool:
            row["is_closed"] = row.pop("closed")
        comments = row["comments"] if type(row.get("comments")) is list else ()
        if any(type(each) is dict and not each.keys() <= COMMENT.keys() for each in comments):
            for comment in item.each("comments"):
                comment.rename(COMMENT)
                self.look_for_marks(comment)
        return row


class FlyswatCsv(TableSource):
    tracker = "Flyswat"
    is_flyswat = may_hold_jira_markup = True
    signs = """key + title + type + status + priority + owner + reporter + labels + milestone
        + estimate + created + updated + description + comments + original"""
    columns = {"resolution": "resolution"}
    label_separators = ","

    def tidy(self, role: str, cell: str, index: int) -> str:
        """Here "None" is a name, and a line end is part of the text."""
        return cell

    def read(self, row: Row) -> None:
        super().read(row)
        row["whole_original"] = "original" in self.found

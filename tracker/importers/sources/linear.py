"""Linear's CSV export."""

from tracker.importers.sources.table import TableSource


class Linear(TableSource):
    tracker = "Linear"
    signs = "completed + canceled, cycle number, cycle name, id + team + creator"
    columns = {"sprint": "cycle name"}
    label_separators = ","

    def tidy(self, role: str, cell: str, index: int) -> str:
        """It takes a quotation in Markdown for a formula, and guards that too."""
        return super().tidy(role, cell[1:] if cell.startswith(("'>", "'<")) else cell, index)

"""Linear's CSV export."""

from tracker.importers.sources.table import TableSource


class Linear(TableSource):
    signs = "completed + canceled, cycle number, id + team + creator"
    columns = {"sprint": "cycle name"}

    def tidy(self, role: str, cell: str) -> str:
        """It takes a quotation in Markdown for a formula, and guards that too."""
        return super().tidy(role, cell[1:] if cell.startswith(("'>", "'<")) else cell)

"""Trac's CSV export of a query or a report."""

from tracker.importers.sources.table import TableSource


class Trac(TableSource):
    signs = "id + summary + owner + reporter, id + summary + keywords, ticket + summary + component"
    columns = {"updated": "changetime"}

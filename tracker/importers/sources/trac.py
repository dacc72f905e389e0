"""Trac's CSV export of a query or a report."""

from tracker.importers.sources.table import TableSource


class Trac(TableSource):
    tracker = "Trac"
    signs = """id + summary + owner + reporter, id + summary + keywords, changetime,
        ticket + summary + component"""
    columns = {"updated": "changetime", "affects": "version"}

"""Bugzilla's CSV export, with its internal column names or the readable ones."""

from tracker.importers.sources.table import TableSource


class Bugzilla(TableSource):
    signs = "bug id + product"
    columns = {
        "title": "short desc, short short desc",
        "description": "long desc",
        "owner_name": "assigned to realname, assignee real name",
        "reporter_name": "reporter realname, reporter real name",
        "estimate": "orig est",
        "created": "creation ts, opendate",
        "updated": "changeddate, delta ts",
    }

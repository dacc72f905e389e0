"""Bugzilla's CSV export, with its internal column names or the readable ones."""

from tracker.importers.sources.table import TableSource


class Bugzilla(TableSource):
    tracker = "Bugzilla"
    signs = "bug id + product, short desc, short short desc, changeddate, creation ts, opendate"
    columns = {
        "title": "short desc, short short desc",
        "description": "long desc",
        "owner_name": "assigned to realname, assignee real name",
        "reporter_name": "reporter realname, reporter real name",
        "estimate": "orig est",
        "created": "creation ts, opendate",
        "updated": "changeddate, delta ts",
        "closed": "cf last resolved",
        "affects": "version",
        "blocks": "blocked, blocks",
        "blocked_by": "dependson",
        "duplicate_of": "dupe of, dup id",
    }

    def is_custom(self, index: int) -> bool:
        return self.table.names[index].lower().startswith("cf_")

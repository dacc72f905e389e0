"""Redmine's CSV export, in the language of whoever exported it."""

from tracker.importers.sources.table import TableSource


class Redmine(TableSource):
    signs = "tracker, трекер, トラッカー, 跟踪, typ zagadnienia, # + % done, # + asunto, # + 유형"
    columns = {
        "comments": "last notes, dernières notes, letzte kommentare, últimas notas, 最新のコメント"
    }

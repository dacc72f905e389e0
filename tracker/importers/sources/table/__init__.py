"""Reads any table. A tracker's module subclasses `TableSource` with what is special to it."""

from tracker.importers.sources.table.header import Table
from tracker.importers.sources.table.source import TableSource

__all__ = ["Table", "TableSource"]

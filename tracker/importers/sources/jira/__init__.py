"""Jira's CSV export and REST replies, from Server or Cloud."""

from tracker.importers.sources.jira.export import JiraCsv
from tracker.importers.sources.jira.rest import JiraJson

__all__ = ["JiraCsv", "JiraJson"]

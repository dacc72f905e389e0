"""GitHub's issues and comments, from `gh` or the REST API.

A value of the wrong shape is passed on as it is, for the checks to refuse.
"""

import re
from collections.abc import Iterator
from typing import Any

from tracker.importers.sources.base import JsonSource, Object, Row
from tracker.importers.sources.table import TableSource
from tracker.importers.values.choices import type_from_labels

RENAMED = {"title": "title", "number": "number", "body": "description", "state": "status"} | {
    date + suffix: date for date in ("created", "updated", "closed") for suffix in ("At", "_at")
}
URLS = ("html_url", "issue_url", "url")
FIELDS = {
    *(*RENAMED, *URLS, "repository"),
    *("author", "user", "assignee", "assignees", "labels", "milestone", "comments", "closed"),
    *("type", "issueType", "stateReason", "state_reason", "isPullRequest", "commentsCount"),
}
ONLY_GITHUB = FIELDS - {"title", "labels", "milestone", "comments", "type", "repository"}
ONLY_ITEM_FORMAT = {"key", "status", "description", "owner", "reporter", "created", "updated"}
ONLY_PULL_REQUESTS = {"headRefName", "baseRefName", "isDraft", "mergedAt", "merged_at", "head"}
GH_COMMENTS = 100  # all that `gh issue list` asks for
LONG_THREAD = (
    "gh stops at 100 comments, and {count:,} issue{s} may have more. Import the REST comments too."
)
ADDRESS = re.compile(r"/([^/]+/[^/]+)/(issues|pulls?)/([0-9]{1,18})(?:#|\Z)")


class GitHub(JsonSource):
    untitled: bool | None = None

    def likeness(self, value: Object) -> int:
        if not ONLY_ITEM_FORMAT.isdisjoint(value):
            return 3 * ("node_id" in value)  # Milestones and labels have a description too.
        return 3 * (
            not ONLY_GITHUB.isdisjoint(value)
            or any(type(part) is dict for part in (value.get("milestone"), *_list(value, "labels")))
            or any(type(each) is dict and "createdAt" in each for each in _list(value, "comments"))
        )

    def rows(self, value: Object) -> Iterator[Row]:
        if kind := _skipped_kind(value):
            self.report.tallies[kind] += 1
            return
        row = _as_row(self.known(value, FIELDS))
        self.report.tallies[LONG_THREAD] += len(row.get("comments", ())) == GH_COMMENTS
        # `gh` gives every issue the same fields, and `title` need not be among them.
        if self.untitled is None:
            self.untitled = "title" not in row and not _is_comment(value)
        yield row | {"untitled": self.untitled}


class GitHubCsv(TableSource):
    """What scripts make of the JSON."""

    signs = "title + body + state, title + body + number, html url"


def _skipped_kind(value: Object) -> str | None:
    """What the report says of this record, unless it is an issue or a comment on one."""
    address = _address(value)
    on_pull_request = bool(address and address[2] != "issues") or "pull_request_url" in value
    if "event" in value or "description" in value:
        return "Skipped {count:,} GitHub record{s} other than issues and comments."
    if _is_comment(value) or "pull_request_url" in value:
        return "Skipped {count:,} comment{s} on pull requests." if on_pull_request else None
    marked = (
        value.get("pull_request") or value.get("isPullRequest") or value.get("state") == "MERGED"
    )
    if on_pull_request or marked or not ONLY_PULL_REQUESTS.isdisjoint(value):
        return "Skipped {count:,} pull request{s}."
    return None


def _as_row(value: Object) -> Row:
    """A comment from a file of its own becomes a row that holds nothing else."""
    row: Row = {}
    if address := _address(value):
        row["repository"], row["number"] = address[1].lower(), int(address[3])
    elif isinstance(repository := _part(value.get("repository"), "nameWithOwner"), str):
        row["repository"] = repository.lower()  # from `gh search issues`
    if _is_comment(value):
        return row | {"comments": [_comment(value)]}
    row |= {ours: value[theirs] for theirs, ours in RENAMED.items() if theirs in value}
    if str(row.get("closed")).startswith("0001-"):  # how older versions of `gh` write "never"
        row["closed"] = None
    if "status" not in row and isinstance(value.get("closed"), bool):
        row["status"] = "closed" if value["closed"] else "open"
    if "author" in value or "user" in value:
        row["reporter"] = _person(value.get("author") or value.get("user"))
    if "milestone" in value:
        row["milestone"] = _part(value["milestone"], "title")
    if "labels" in value:
        row["labels"] = [_part(label, "name") for label in _list(value, "labels")]
    kind = _part(value.get("type") or value.get("issueType"), "name")
    row["type"] = kind or type_from_labels(row.get("labels", []))
    if isinstance(comments := value.get("comments", value.get("commentsCount")), list):
        row["comments"] = [_comment(each) for each in comments]
    elif isinstance(comments, int):
        row["comment_count"] = comments
    row["original"] = {}
    if "assignees" in value or "assignee" in value:
        first, *others = _list(value, "assignees") or [value.get("assignee")]
        row["owner"] = _person(first)
        row["original"]["other owners"] = ", ".join(str(_part(each, "login")) for each in others)
    if (
        "stateReason" in value
        or "state_reason" in value
        or str(row.get("status")).lower() == "open"
    ):
        reason = value.get("stateReason") or value.get("state_reason") or ""
        row["original"]["resolution"] = str(reason).lower().replace("_", " ")
    return row


def _is_comment(value: Object) -> bool:
    url = str(value.get("html_url") or value.get("url"))
    return "title" not in value and ("issue_url" in value or "#issuecomment" in url)


def _address(value: Object) -> re.Match[str] | None:
    found = (ADDRESS.search(str(value.get(name))[-500:]) for name in URLS)
    return next(filter(None, found), None)


def _comment(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        "author": _person(value.get("author") or value.get("user")),
        "created": value.get("createdAt") or value.get("created_at"),
        "body": value.get("body"),
    }


def _person(value: Any) -> Any:
    if isinstance(value, dict) and value.get("name") and value.get("login"):
        return value["login"], value["name"]
    return _part(value, "login")


def _part(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else value


def _list(value: Object, name: str) -> list[Any]:
    """GraphQL wraps a list in `nodes`."""
    found = _part(value.get(name), "nodes")
    return found if isinstance(found, list) else [found] if found else []

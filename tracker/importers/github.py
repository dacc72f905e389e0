"""Puts GitHub's issues and comments, from `gh` or the REST API, in the item format's terms.

A value of the wrong shape is passed on as it is, for the checks to refuse.
"""

import re
from typing import Any

from tracker.importers.records import Row
from tracker.importers.vocabulary import type_from_labels

RENAMED = {
    "title": "title",
    "number": "number",
    "body": "description",
    "state": "status",
    "createdAt": "created",
    "created_at": "created",
    "updatedAt": "updated",
    "updated_at": "updated",
    "closedAt": "closed",
    "closed_at": "closed",
}
URLS = ("html_url", "issue_url", "url")
FIELDS = {
    *RENAMED,
    *URLS,
    *("author", "user", "assignee", "assignees", "labels", "milestone", "comments", "closed"),
    *("type", "issueType", "stateReason", "state_reason", "isPullRequest", "commentsCount"),
    "repository",
}
ONLY_GITHUB = FIELDS - {"title", "labels", "milestone", "comments", "type", "repository"}
ONLY_ITEM_FORMAT = {"key", "status", "description", "owner", "reporter", "created", "updated"}
ONLY_PULL_REQUESTS = {"headRefName", "baseRefName", "isDraft", "mergedAt", "merged_at", "head"}
GH_COMMENTS = 100  # all that `gh issue list` asks for
ADDRESS = re.compile(r"/([^/]+/[^/]+)/(issues|pulls?)/([0-9]{1,18})(?:#|\Z)")


def is_github(value: dict[str, Any]) -> bool:
    if not ONLY_ITEM_FORMAT.isdisjoint(value):
        # Milestones and labels have a description too.
        return "node_id" in value
    parts = [value.get("milestone"), *_list(value.get("labels"))]
    return (
        not ONLY_GITHUB.isdisjoint(value)
        or any(isinstance(part, dict) for part in parts)
        or any(
            isinstance(each, dict) and "createdAt" in each for each in _list(value.get("comments"))
        )
    )


def skipped_kind(value: dict[str, Any]) -> str | None:
    """The report's name for this record, unless it is an issue or a comment on one."""
    address = _address(value)
    on_pull_request = bool(address and address[2] != "issues") or "pull_request_url" in value
    if "event" in value or "description" in value:
        return "other record"
    if is_comment(value) or "pull_request_url" in value:
        return "pull request comment" if on_pull_request else None
    marked = value.get("pull_request") or value.get("isPullRequest")
    if on_pull_request or marked or not ONLY_PULL_REQUESTS.isdisjoint(value):
        return "pull request"
    return "pull request" if value.get("state") == "MERGED" else None


def as_row(value: dict[str, Any]) -> Row:
    """A comment from a file of its own becomes a row that holds nothing else."""
    row: Row = {}
    if address := _address(value):
        row["repository"], row["number"] = address[1].lower(), int(address[3])
    elif isinstance(repository := _part(value.get("repository"), "nameWithOwner"), str):
        row["repository"] = repository.lower()  # from `gh search issues`
    if is_comment(value):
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
        row["labels"] = [_part(label, "name") for label in _list(value["labels"])]
    kind = _part(value.get("type") or value.get("issueType"), "name")
    row["type"] = kind or type_from_labels(row.get("labels", []))
    if isinstance(comments := value.get("comments", value.get("commentsCount")), list):
        row["comments"] = [_comment(each) for each in comments]
    elif isinstance(comments, int):
        row["comment_count"] = comments
    row["original"] = {}
    if "assignees" in value or "assignee" in value:
        first, *others = _list(value.get("assignees")) or [value.get("assignee")]
        row["owner"] = _person(first)
        row["original"]["other owners"] = ", ".join(str(_part(each, "login")) for each in others)
    if reason := value.get("stateReason") or value.get("state_reason"):
        row["original"]["resolution"] = str(reason).lower().replace("_", " ")
    return row


def is_comment(value: dict[str, Any]) -> bool:
    url = str(value.get("html_url") or value.get("url"))
    return "title" not in value and ("issue_url" in value or "#issuecomment" in url)


def _address(value: dict[str, Any]) -> re.Match[str] | None:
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


def _list(value: Any) -> list[Any]:
    """GraphQL wraps a list in `nodes`."""
    value = _part(value, "nodes")
    return value if isinstance(value, list) else [value] if value else []

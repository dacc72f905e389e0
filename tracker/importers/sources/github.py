"""GitHub's issues and comments, from `gh` or the REST API."""

import re
from typing import Any

from tracker.importers.sources.base import Row
from tracker.importers.sources.objects import JsonSource, Object, Part
from tracker.importers.sources.table import TableSource

RENAMED = {"title": "title", "number": "number", "body": "description", "state": "status"} | {
    date + suffix: date for date in ("created", "updated", "closed") for suffix in ("At", "_at")
}
LINKS = {"parent": "parent", "blockedBy": "blocked_by", "blocking": "blocks"}
URLS = ("html_url", "issue_url", "url")
ONLY_GITHUB = {
    *(*RENAMED.keys() - {"title"}, *URLS, "author", "user", "assignee", "assignees", "issueType"),
    *("stateReason", "state_reason", "isPullRequest", "commentsCount"),
}
ONLY_ITEM_FORMAT = {"key", "status", "description", "owner", "reporter", "created", "updated"}
ONLY_PULL_REQUESTS = {"headRefName", "baseRefName", "isDraft", "mergedAt", "merged_at", "head"}
GH_COMMENTS = 100  # all that `gh issue list` asks for
LONG_THREAD = (
    "gh stops at 100 comments, and {count:,} issue{s} may have more. Import the REST comments too."
)
ADDRESS = re.compile(
    r"//(?:api\.)?(?P<host>[^/]+)(?:(?:/api/v3)?/repos)?/(?P<repository>[^/]+/[^/]+)"
    r"/(?P<kind>issues|pulls?)/(?P<number>[0-9]{1,18})(?:#|\Z)"
)


class GitHubJson(JsonSource):
    tracker = "GitHub"
    username, deleted = "login", ("ghost", "app/")  # `gh` takes anyone without an id for an app.
    has_repositories = True
    untitled: bool | None = None

    def likeness(self, value: Object) -> int:
        if not ONLY_ITEM_FORMAT.isdisjoint(value):
            # Milestones and labels have a description too.
            return 3 * ("node_id" in value or "open_issues" in value)
        item = Part(value)
        return 3 * (
            not ONLY_GITHUB.isdisjoint(value)
            or type(value.get("closed")) is bool
            or "nameWithOwner" in item.part("repository")
            or any(part.members for part in (item.part("milestone"), *item.each("labels")))
            or any("createdAt" in each for each in item.each("comments"))
        )

    def read(self, item: Part, page: Part) -> Row | str:
        if skipped := _skipped_kind(item.members):
            return skipped
        row: Row = {}
        if address := _address(item.members):
            row = {"url": _url(address), "number": int(address["number"])}
        elif repository := item.part("repository").name("nameWithOwner"):  # `gh search issues`
            row = {"url": f"https://github.com/{repository}/issues/{item.members.get('number')}"}
        if _is_comment(item.members):  # From a file of its own.
            return row | {"comments": [self._comment(item)]}
        row |= item.rename(RENAMED) | {"original": {}}
        self._read_state(item, row)
        self._read_parts(item, row)
        if isinstance(item.members.get("comments"), list | dict):
            row["comments"] = [*map(self._comment, item.each("comments"))]
            self.report.tallies[LONG_THREAD] += len(row["comments"]) == GH_COMMENTS
        elif isinstance(count := item.take("comments", "commentsCount"), int):
            row["comment_count"] = count
        # `gh` gives every issue the same fields, and `title` need not be among them.
        if self.untitled is None:
            self.untitled = "title" not in row
        return row | {"untitled": self.untitled}

    def _read_state(self, item: Part, row: Row) -> None:
        if str(row.get("closed")).startswith("0001-"):  # how older versions of `gh` write "never"
            row["closed"] = None
        if type(item.members.get("closed")) is bool:
            row.setdefault("status", "closed" if item.take("closed") else "open")
        is_open = str(row.get("status")).lower() == "open"
        if "closed_by" in item and not is_open:  # A reopened issue keeps its last closer.
            row["closer"] = self.person(item.part("closed_by"))
        if "stateReason" in item or "state_reason" in item or is_open:
            reason = item.take("stateReason", "state_reason") or ""
            row["original"]["resolution"] = str(reason).lower().replace("_", " ")

    def _read_parts(self, item: Part, row: Row) -> None:
        row["type"] = item.part("type", "issueType").name("name")
        if "author" in item or "user" in item:
            row["reporter"] = self.person(item.part("author", "user"))
        if "assignees" in item or "assignee" in item:
            self.add_owners(row, [*item.each("assignees"), *item.each("assignee")])
        if "labels" in item:
            self.add_labels(row, item.each("labels"))
        if "milestone" in item:
            milestone = item.part("milestone")
            row["milestone"] = milestone.name("title")
            is_closed = str(milestone.take("state")).lower() == "closed"
            row["milestone_plan"] = milestone.take("due_on", "dueOn"), is_closed
        for theirs in LINKS.keys() & item.members:
            row[LINKS[theirs]] = [each.name("url", "number") for each in item.each(theirs)]
        if "parent_issue_url" in item:
            parent = ADDRESS.search(str(item.take("parent_issue_url"))[-500:])
            row["parent"] = parent and _url(parent)

    def _comment(self, part: Part) -> Any:
        author = self.person(part.part("author", "user"))
        body = part.rename({"body": "body"}).get("body")
        return self.comment(part, author, part.take("createdAt", "created_at"), body)


class GitHubCsv(TableSource):
    """What scripts make of the JSON."""

    tracker = "GitHub"
    signs = "title + body + state, title + body + number, html url"
    columns = {"why_closed": "state reason"}


def _skipped_kind(value: Object) -> str | None:
    """What the report says of this record, unless it is an issue or a comment on one."""
    address = _address(value)
    on_pull_request = bool(address and address["kind"] != "issues") or "pull_request_url" in value
    if "event" in value or "description" in value:
        return "Skipped {count:,} GitHub record{s} other than issues and comments."
    if _is_comment(value) or "pull_request_url" in value:
        return "Skipped {count:,} comment{s} on pull requests." if on_pull_request else None
    pull = value.get("pull_request")  # Long ago, every issue had one with nothing in it.
    marked = any(pull.values()) if type(pull) is dict else pull
    marked = marked or value.get("isPullRequest") or value.get("state") == "MERGED"
    if on_pull_request or marked or not ONLY_PULL_REQUESTS.isdisjoint(value):
        return "Skipped {count:,} pull request{s}."
    return None


def _is_comment(value: Object) -> bool:
    url = str(value.get("html_url") or value.get("url"))
    return "title" not in value and ("issue_url" in value or "#issuecomment" in url)


def _address(value: Object) -> re.Match[str] | None:
    found = (ADDRESS.search(str(value.get(name))[-500:]) for name in URLS)
    return next(filter(None, found), None)


def _url(address: re.Match[str]) -> str:
    """That of the issue's page, also for the API's."""
    return "https://{host}/{repository}/issues/{number}".format_map(address)

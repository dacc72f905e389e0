"""GitLab's CSV export, and its REST replies for issues and their notes."""

import re
from typing import Any

from tracker.importers.sources.base import EPIC, SPRINT, Row
from tracker.importers.sources.objects import JsonSource, Object, Part, hours
from tracker.importers.sources.table import TableSource

RENAMED = {name: name for name in ("title", "description")} | {
    "iid": "number",
    "state": "status",
    "created_at": "created",
    "updated_at": "updated",
    "closed_at": "closed",
    "due_date": "due",
}
API_ISSUE = re.compile(r"/projects/(\d+)/issues/(\d+)\Z")
NOT_AN_ISSUE = re.compile(r"/(merge_requests|epics|milestones|iterations)/\d+\Z")
OTHERS = "Skipped {count:,} GitLab record{s} other than issues and their comments."
HISTORY = "Skipped {count:,} note{s} that GitLab wrote itself."


class GitLabJson(JsonSource):
    tracker = "GitLab"
    deleted = ("ghost",)
    has_repositories = True

    def likeness(self, value: Object) -> int:
        if "status" in value or "key" in value:  # The item format's.
            return 0
        return 4 * any(name in value for name in ("iid", "noteable_type", "text_color"))

    def read(self, item: Part, page: Part) -> Row | str:
        if item.members.get("noteable_type") == "Issue":
            if item.take("system"):
                return HISTORY
            # Its number does not say of which repository's issue.
            issue = {"id": item.take("noteable_id")} if "noteable_id" in item else {}
            return (issue or {"number": item.take("noteable_iid")}) | {
                "comments": [self._comment(item)]
            }
        if not _is_issue(item.members):
            return OTHERS
        row: Row = item.rename(RENAMED) | {"url": item.members.get("web_url"), "original": {}}
        row["id"] = item.members.get("id")
        kind = item.take("issue_type", "type")
        row["type"] = None if str(kind).lower() == "issue" else kind
        for theirs, ours in (("author", "reporter"), ("closed_by", "closer")):
            row |= {ours: self.person(item.part(theirs))} if theirs in item else {}
        if "assignees" in item or "assignee" in item:
            self.add_owners(row, [*item.each("assignees"), *item.each("assignee")])
        if "labels" in item:
            self.add_labels(row, item.each("labels"))
        self._read_planning(item, row)
        notes = [each for each in item.each("notes") if not each.members.get("system")]
        if notes:
            row["comments"] = [*map(self._comment, notes)]
        if isinstance(count := item.take("user_notes_count"), int):
            row["comment_count"] = count
        return row

    def _read_planning(self, item: Part, row: Row) -> None:
        if "milestone" in item:
            milestone = item.part("milestone")
            row["milestone"] = milestone.name("title")
            row["milestone_plan"] = milestone.take("due_date"), milestone.take("state") == "closed"
        if (weight := item.take("weight")) is not None:
            row["estimate"] = weight
        elif "weight" in item or "time_stats" in item:
            row["estimate"] = hours(item.part("time_stats").take("time_estimate"))
        # One in a cadence has no title.
        sprint = item.part("iteration").name("title", "start_date")
        custom = {"iteration": (SPRINT, [sprint]), "epic": (EPIC, item.part("epic").name("title"))}
        custom["health_status"] = "Health status", item.take("health_status")
        row["custom"] = dict(custom[name] for name in custom if name in item)
        original = API_ISSUE.search(str(item.part("_links").members.get("closed_as_duplicate_of")))
        if original and original[1] == str(item.members.get("project_id")):
            item.part("_links").take("closed_as_duplicate_of")
            row["duplicate_of"] = original[2]

    def _comment(self, note: Part) -> Any:
        author = self.person(note.part("author"))
        return self.comment(note, author, note.take("created_at"), note.take("body", "note") or "")


def _is_issue(value: Object) -> bool:
    """Merge requests, epics, milestones and iterations have an `iid` too."""
    return (
        "iid" in value
        and not NOT_AN_ISSUE.search(str(value.get("web_url")))
        and value.keys().isdisjoint({"source_branch", "group_id"})
        and value.get("state") != "active"
    )


class GitLabCsv(TableSource):
    """It has a person's full name beside their username."""

    tracker = "GitLab"
    has_repositories = True
    signs = """iid, created at (utc), issue id + title + state, confidential + locked,
        assignee username, author username"""
    columns = {"owner": "assignee username", "reporter": "author username", "epic": "epic title"}
    label_separators = ","

    def assign(self) -> dict[str, list[int]]:
        roles, names = super().assign(), self.table.squeezed
        for role in ("owner", "reporter"):
            for index in roles.get(role, [])[:1]:
                plain = names[index].removesuffix("username")
                if plain != names[index] and plain in names:
                    roles[f"{role}_name"] = [names.index(plain)]
        return roles

    def people(self, cell: str) -> list[str]:
        if "assigneeusername" in self.table.squeezed:  # A username holds no comma.
            return [name.strip() for name in re.split("[,;]", cell) if name.strip()]
        return super().people(cell)

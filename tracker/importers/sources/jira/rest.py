"""Jira's REST replies: single issues and pages of a search."""

import re
from functools import lru_cache
from typing import Any

from tracker.importers import words
from tracker.importers.sources.base import (
    AFFECTS,
    SPRINT,
    Row,
    add_to_description,
)
from tracker.importers.sources.jira.fields import MACHINERY, link_field
from tracker.importers.sources.objects import EMPTY, JsonSource, Object, Part, hours, number
from tracker.importers.values import confidential, rich_text
from tracker.importers.values.spelling import squeeze
from tracker.markdown.jira import is_markup

RENAMED = {"summary": "title", "resolutiondate": "closed", "duedate": "due"} | {
    name: name for name in ("created", "updated", "labels")
}
NAMED = {"issuetype": "type", "status": "status", "priority": "priority"}
CATEGORIES = {"new": "open", "indeterminate": "in_progress", "done": "closed"}
# Server prints a sprint as a Java object, and leaves the commas in its name as they are.
SERVER_SPRINT = "com.atlassian.greenhopper"
SPRINT_NAME = re.compile(r"[\[,]name=(.*?)(?:,\w+=|\]?\Z)", re.DOTALL)
# What a rank, a colour or an empty panel looks like, in a reply that does not name its fields.
MACHINE_VALUE = re.compile(r"\d\|\w+:\w*|ghx-label-\d+|\{.*\}|9223372036854775807", re.DOTALL)
UNNAMED = "Found no names for Jira's custom fields in {count:,} issue{s}. Ask for expand=names."
OTHERS = "Skipped {count:,} Jira record{s} other than issues."


class JiraJson(JsonSource):
    tracker = "Jira"
    # Cloud has no usernames, so there a person goes by their name, as in its CSV.
    username, full_name = "name", "displayName"
    may_hold_jira_markup = True

    def likeness(self, value: Object) -> int:
        is_issue = "key" in value and "title" not in value and type(value.get("fields")) is dict
        is_other = "startAt" in value or "clauseNames" in value
        return 5 * (is_issue or is_other or "/rest/api/" in str(value.get("self"))[:500])

    def read(self, item: Part, page: Part) -> Row | str:
        if "fields" not in item:
            return OTHERS
        fields = item.part("fields")
        self.look_for_marks(fields)
        if fields.part("issuerestriction").take("issuerestrictions"):
            self.mark("restricted", True)
        row = {"key": item.take("key"), "id": item.members.get("id"), "original": {}, "custom": {}}
        site, is_known, _ = str(item.members.get("self")).partition("/rest/")
        row["url"] = f"{site}/browse/{row['key']}" if is_known else None
        row |= fields.rename(RENAMED)
        row |= {
            ours: fields.part(name).name("name") for name, ours in NAMED.items() if name in fields
        }
        category = fields.part("status").part("statusCategory").take("key")
        row["status_hint"] = CATEGORIES.get(str(category))
        if "resolution" in fields:
            row["original"]["resolution"] = fields.part("resolution").name("name") or ""
        for theirs, ours in (("assignee", "owner"), ("reporter", "reporter")):
            row |= {ours: self.person(fields.part(theirs))} if theirs in fields else {}
        self._read_texts(fields, row)
        self._read_planning(fields, row)
        self._read_links(fields, row)
        self._read_custom(fields, item.take("names") or page.take("names"), row)
        return row

    def _read_texts(self, fields: Part, row: Row) -> None:
        if "description" in fields:
            row["description"], row["markup"] = _text(fields.take("description"))
        if "environment" in fields:
            row["original"]["environment"] = _text(fields.take("environment"))[0]
        if thread := fields.part("comment"):
            row["comments"] = [*map(self._comment, thread.each("comments"))]
            if isinstance(total := thread.take("total"), int):
                row["comment_count"] = total

    def _comment(self, part: Part) -> Any:
        body, markup = _text(part.take("body"))
        comment = self.comment(part, self.person(part.part("author")), part.take("created"), body)
        for each in part.each("properties"):  # A service desk's, on Server.
            self.look_for_marks(each.part("value"))
        return comment | {"markup": markup} if part.members else comment

    def _read_planning(self, fields: Part, row: Row) -> None:
        if components := [each.name("name") for each in fields.each("components")]:
            row["labels"] = [*(each.name() for each in fields.each("labels")), *components]
        if "fixVersions" in fields:
            first, *others = fields.each("fixVersions") or [Part(None)]
            row["milestone"] = first.name("name")
            row["milestone_plan"] = first.take("releaseDate"), first.take("released") is True
            row["original"]["other milestones"] = ", ".join(str(e.name("name")) for e in others)
        if "versions" in fields:
            row["custom"][AFFECTS] = [each.name("name") for each in fields.each("versions")]
        if sprints := [*fields.each("closedSprints"), *fields.each("sprint")]:  # The Agile API's.
            row["custom"][SPRINT] = [each.name("name") for each in sprints]
        if "timeoriginalestimate" in fields:
            row["estimate"] = hours(fields.take("timeoriginalestimate"))

    def _read_links(self, fields: Part, row: Row) -> None:
        if "parent" in fields or "epic" in fields:
            row["parent"] = fields.part("parent", "epic").name("key")
        if "issuelinks" in fields:
            self.add_links(row, map(_link, fields.each("issuelinks")))

    def _read_custom(self, fields: Part, names: Any, row: Row) -> None:
        ids = [name for name in fields.members if name.startswith("customfield_")]
        titles = Part(names).members
        self.report.tallies[UNNAMED] += not titles and any(fields.members[each] for each in ids)
        has_points = False
        for name in ids:
            title = str(titles.get(name, name))[:200]
            if fields.members[name] is None and _role(title) in (None, "keep"):
                row["custom"].setdefault(title)  # Most are, in most issues.
                continue
            if MACHINERY.fullmatch(title):
                continue
            # Its name means what it would as a column's in a CSV export.
            role = "sprint" if _holds_sprints(fields.members[name]) else _role(title)
            is_list = type(fields.members[name]) is list
            value = [*map(_plain, fields.each(name))] if is_list else _plain(fields.part(name))
            if role == "confidential":
                self.mark(title, fields.members[name] if value is None else value)
            elif value in EMPTY:
                row["custom"].setdefault(SPRINT if role == "sprint" else title)
            elif role == "sprint":
                row["custom"][SPRINT] = value
            elif role == "parent" and type(value) is str and row.get("parent") in (None, value):
                row["parent"] = value
            elif role == "estimate" and number(value) is not None and not has_points:
                if row.get("estimate"):
                    row["original"]["original estimate"] = f"{row['estimate']:g}h"
                row["estimate"], has_points = number(value), True
            elif role == "description" and type(value) is str and "description" in row:
                add_to_description(row, f"**{title}**\n\n{value}")
            else:
                row["custom"][name if row["custom"].get(title) else title] = value


@lru_cache(maxsize=1000)
def _role(title: str) -> str | None:
    return (
        "confidential" if confidential.is_mark(title) else words.meaning("columns", squeeze(title))
    )


def _link(link: Part) -> tuple[str | None, str, Any]:
    """Admins name and word the kinds as they like, so the wording for this end says most."""
    way, kind = "outward" if "outwardIssue" in link else "inward", link.part("type")
    name, wording = str(kind.name("name")), str(kind.take(way))[:100]
    field = words.meaning("links", squeeze(wording)) or link_field(name, way == "outward")
    return field, name, link.part(f"{way}Issue").name("key")


def _text(value: Any) -> tuple[Any, str | None]:
    """With its markup, where that is known."""
    if type(value) is not dict:
        return value or "", None
    text = rich_text.from_adf(value)
    return text, "markdown" if is_markup(text) else None


def _holds_sprints(value: Any) -> bool:
    first = value[0] if type(value) is list and value else None
    return "boardId" in Part(first) or str(first).startswith(SERVER_SPRINT)


def _plain(part: Part) -> Any:
    """A custom field's text or number. What only Jira can read is not taken."""
    if part.members.get("type") == "doc":
        return rich_text.from_adf(part.rename({name: name for name in part.members}))
    text = part.value[:5000] if type(part.value) is str else ""
    if type(part.value) is list or MACHINE_VALUE.fullmatch(text):
        return None
    name = part.name("value", "displayName", "name", "title")
    if child := part.part("child").name("value"):  # of a cascading choice
        return f"{name} - {child}"
    sprint = text.startswith(SERVER_SPRINT) and SPRINT_NAME.search(text)
    return sprint[1] if sprint else name

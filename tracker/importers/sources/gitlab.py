"""GitLab's exports."""

import re

from tracker.importers.sources.base import JsonSource, Object
from tracker.importers.sources.flyswat import ItemFormat
from tracker.importers.sources.table import TableSource


class GitLabJson(ItemFormat, JsonSource):
    """Of its REST replies, what has the item format's names is read."""

    may_hold_jira_markup = False

    def likeness(self, value: Object) -> int:
        return 2 * ("iid" in value)


class GitLabCsv(TableSource):
    """It has a person's full name beside their username."""

    signs = "iid, created at (utc), issue id + title + state, confidential + locked"
    columns = {"owner": "assignee username", "reporter": "author username"}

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

"""Decides which of a table's columns has which role."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import ClassVar

from tracker.fields import LINKS
from tracker.importers import words
from tracker.importers.options import TARGETS, Options
from tracker.importers.sources.base import KEY, Source
from tracker.importers.sources.table import cells
from tracker.importers.sources.table.guessing import guess
from tracker.importers.sources.table.header import Headings, Table, custom_title
from tracker.importers.values.choices import yes_or_no
from tracker.importers.values.spelling import meanings, squeeze
from tracker.markdown.addresses import address_of

CAPTIONS = TARGETS | {
    "id": "The source's id, for links",
    "url": "Its address, for links",
    "project": "Project key",
    "owner_name": "Owner's full name",
    "reporter_name": "Reporter's full name",
    "seconds": "Estimate, in seconds",
    "keywords": "Labels, split at spaces",
    "component": "One label",
    "severity": "Severity",
    "sprint": "Sprint",
    "affects": "Affected versions",
    "epic": "Epic's name",
    "why_closed": "Resolution",
    "is_closed": "Closed, if yes",
    "is_open": "Open, if yes",
    "links": "Links",
    "original": "Original values",
    "markup": "Markup",
    "fields": "Custom fields",
}
"""Every role that any table may have, with its caption in the preview."""
LABELS = ("labels", "keywords", "component")
# Linear has a closing date for completed, and one for canceled.
TAKE_MANY = {"description", "comments", "confidential", "keep", "custom", "closed", "is_closed"}
TAKE_MANY |= {"links", *LABELS, *LINKS}
NOT_SHARED = {"links", "resolution", "affects", "id"}
TICKED = {"done", "closed", "completed", "resolved"}  # yes and no under these are a status
VAGUE_DATES = {"time", "date", "reported", "submitted", "opened", "changed"}


class Columns(Source):
    """What a tracker calls its columns and values, and so what each of this table's is."""

    signs = ""
    """Headers that give it away, separated by commas. `a + b` needs both, and `:title` is any of
    its own names for that role."""
    columns: ClassVar[dict[str, str]] = {}
    """Role → the names that it gives that, separated by commas. Those `ignored` are left out."""
    senses: ClassVar[dict[str, dict[str, str]]] = {}
    """By field, value → the names that it uses in a sense of its own."""
    languages = ""
    """The file in `words/` that has both of those, for a tracker that translates them."""
    roles: ClassVar[dict[str, str]] = {}
    """Those that it adds to `CAPTIONS`."""
    takes_many = TAKE_MANY
    has_custom_fields = False
    """Whether any column that has no other role is one."""
    guessed: tuple[str, ...] = ("status",)
    """The roles to seek by their values, if no column's name gives them."""

    def __init__(self, table: Table, options: Options) -> None:
        super().__init__(table.file, table.dates, options, table.report)
        self.table, self.words = table, self.words_in(table)
        self.headings = Headings(options.columns, self.words["columns"], shared_names())
        self.indexes = self.assign()

    @classmethod
    def words_in(cls, table: Table) -> words.Words:
        """Its own, in the language of this table."""
        if not cls.languages:
            own = {"columns": cls.columns, **cls.senses}
            return defaultdict(dict, {topic: meanings(each) for topic, each in own.items()})
        languages = words.languages(cls.languages)
        best = max(
            languages.values(), key=lambda each: len(each["columns"].keys() & table.squeezed)
        )
        # What a translation lacks is shown in English.
        topics = {*best, *languages["en"]}
        return defaultdict(
            dict, {each: _first(best[each], languages["en"][each]) for each in topics}
        )

    @classmethod
    def likeness(cls, table: Table) -> int:
        own = cls.words_in(table)["columns"]
        found = {*table.squeezed, *(f":{own[name]}" for name in table.squeezed if name in own)}
        groups = (
            {
                name if (name := each.strip()).startswith(":") else squeeze(name)
                for each in sign.split("+")
            }
            for sign in cls.signs.split(",")
            if sign
        )
        return sum(len(group) for group in groups if group <= found)

    def meaning(self, field: str, given: str) -> str | None:
        return self.words[field].get(squeeze(given))

    def role_of(self, index: int) -> tuple[str, int]:
        """With its rank. Some names mean one thing in one file and another in the next."""
        role, rank = self.headings.meaning(self.table.names[index])
        name, example = self.table.squeezed[index], self.table.examples.get(index)
        if rank >= 0 and role in ("severity", "keep") and custom_title(self.table.names[index]):
            return "custom", rank
        if rank < 0 or example is None:
            return role, rank
        if len(re.findall(r"\d", example)) < 4 and (role == "closed" or name in VAGUE_DATES):
            return "status" if name in TICKED else "", rank
        if name in ("ticket", "issue", "bug"):
            return "key" if KEY.fullmatch(example) else "title", rank
        if role in LINKS and self.table.samples[index].keys() == {"0", "1"}:  # No and yes.
            return "", rank
        return role if self.fits(role, example) else "", rank

    def fits(self, role: str, example: str) -> bool:
        if role in LINKS:
            return all(KEY.fullmatch(each) or address_of(each) for each in cells.links(example))
        misfits = {
            "comments": example.isdigit(),
            "original": example[0] != "{",
            "fields": example[0] != "{",
            "is_open": yes_or_no(example) is None,
            "url": not address_of(example),
            "markup": example not in ("markdown", "jira"),
        }
        return not misfits.get(role)

    def is_custom(self, index: int) -> bool:
        """Of a column that has no other role."""
        return self.has_custom_fields or bool(custom_title(self.table.names[index]))

    def assign(self) -> dict[str, list[int]]:
        """The columns of each role, best first."""
        offers, filled = defaultdict(list), self.table.examples.keys()
        for index in range(len(self.table.names)):
            role, rank = self.role_of(index)
            offers["ignored" if rank < 0 and not role else role].append((rank, index))
        roles = {}
        for role, offered in offers.items():
            best = min([offer for offer in offered if offer[1] in filled] or offered)[0]
            roles[role] = [
                index for rank, index in sorted(offered) if rank == best or role in self.takes_many
            ]
        roles.pop("", None)
        if not filled.isdisjoint(roles.get("estimate", ())):
            roles.pop("seconds", None)
        ignored = {index for _, index in offers["ignored"]}
        taken = ignored.union(*roles.values())
        spare = [i for i, name in enumerate(self.table.names) if name and i not in taken]
        spare = guess(self.table, spare, roles, self.guessed)
        if custom := [*roles.pop("custom", ()), *filter(self.is_custom, spare)]:
            roles["custom"] = custom
        roles.pop("ignored", None)
        return roles

    def describe(self) -> None:
        """Tells the report what becomes of each column."""
        names, examples = self.table.names, self.table.examples
        roles = {index: role for role, indexes in self.indexes.items() for index in indexes}
        captions = CAPTIONS | self.roles
        for index in sorted({*range(len(names)), *examples}):
            name, role = names[index] if index < len(names) else "", roles.get(index, "")
            if name:
                self.report.add_column(name, role, captions.get(role, ""), examples.get(index, ""))
            if role in ("", "id", "url") and index in examples:
                self.report.leave_out(self.file, name or f"column {index + 1}")


@cache
def shared_names() -> dict[str, str]:
    """Each tracker's names that hold in any table, as translations or as another tool's."""
    own = (meanings(kind.columns) for kind in _kinds(Columns) if not kind.has_custom_fields)
    names = _first(*own, words.translated("columns"))
    return {name: role for name, role in names.items() if role in CAPTIONS.keys() - NOT_SHARED}


def _kinds(kind: type[Columns]) -> list[type[Columns]]:
    return [each for child in kind.__subclasses__() for each in (child, *_kinds(child))]


def _first(*tables: Mapping[str, str]) -> dict[str, str]:
    """All their names in order, each with its first meaning."""
    return {name: each for table in tables for name, each in table.items()} | {
        name: each for table in reversed(tables) for name, each in table.items()
    }

"""Holds checked records in a temporary file until they are written, keeping little in memory."""

import pickle
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import IO, NamedTuple, cast

import orjson
import xxhash
from django.core.exceptions import ValidationError

from tracker import limits
from tracker.fields import LINKS
from tracker.importers.load.checking import Record
from tracker.importers.report import Place, UnreadableFile
from tracker.importers.sources.base import Row

# Exports made in two time zones give one moment as times up to this far apart.
ZONE_SPREAD = timedelta(hours=26)
LONG_AGO = datetime.min.replace(tzinfo=UTC)


def digest(text: str | bytes | None) -> int:
    """Stands for a text in comparisons. It fits a signed 64-bit column, and is 0 for no text."""
    if not text:
        return 0
    return xxhash.xxh3_64_intdigest(text.encode() if isinstance(text, str) else text) >> 1


def stand_in_title(number: int) -> str:
    return f"Untitled issue {number}"


class Likeness(NamedTuple):
    """What tells one item from another that has the same number."""

    title: int
    description: int
    created: datetime | None

    def matches(self, other: "Likeness") -> bool | None:
        """None where it cannot be told: the title changed, and there is nothing else to go by."""
        same_title = self.title == other.title
        same_text = self.description == other.description != 0
        if self.created and other.created:
            gap = abs(self.created - other.created)
            return gap < timedelta(seconds=1) or (same_title and (gap <= ZONE_SPREAD or same_text))
        return True if same_title or same_text or not (self.title and other.title) else None


@dataclass(slots=True)
class Entry:
    """One item, which several rows may describe: overlapping pages, or a file of comments."""

    place: Place
    project: str
    number: int  # 0 until a row without one is matched or written
    likeness: Likeness
    repository: str
    offsets: list[int]
    checksum: int = 0
    size: int = 0
    comments: int = 0
    only_comments: bool = True
    untitled: bool = False  # its source has no titles at all
    refused: bool = True  # its rows are, and it is here only to hide its item
    exists: bool = False
    has_links: bool | None = None  # None if its rows say nothing of them

    @property
    def key(self) -> str:
        return f"{self.project}-{self.number}"


class Stage:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._entries: dict[object, Entry] = {}
        self._twins: Counter[object] = Counter()
        self._rows = 0

    def start_file(self) -> None:
        self._twins.clear()

    def add(self, place: Place, record: Record, row: Row) -> None:
        self._rows += 1
        if self._rows > limits.IMPORT_ROWS:
            raise UnreadableFile(f"One import takes at most {limits.IMPORT_ROWS:,} rows.")
        entry = self._entry_for(place, record, sys.intern(row.get("repository", "")))
        entry.untitled |= row.get("untitled", False)
        entry.refused &= row.get("refused", False)
        entry.checksum = digest(b"%d %b" % (entry.checksum, _statement(record)))
        entry.comments += len(record.get("comments", ()))
        entry.only_comments &= record.keys() == {
            "project",
            "number",
            "original",
            "comments",
            "read",
        }
        if links := LINKS.keys() & record:
            entry.has_links = entry.has_links or any(record[name] for name in links)
        entry.offsets.append(self._spool.tell())
        entry.size += self._spool.write(pickle.dumps(record))

    def entries(self) -> list[Entry]:
        """Ends the adding."""
        entries, self._entries = list(self._entries.values()), {}
        self._twins.clear()
        return entries

    def load(self, entry: Entry) -> Record:
        """The entry's rows as one record: the newest values, and every comment once."""
        parts = []
        for offset in entry.offsets:
            self._spool.seek(offset)
            parts.append(pickle.load(self._spool))
        if len(parts) == 1:
            return cast(Record, parts[0])
        record: Record = {}
        comments: Counter[object] = Counter()
        for part in sorted(parts, key=lambda part: part.get("updated", LONG_AGO)):
            record |= part | {
                name: record.get(name, {}) | part[name] for name in ("original", "read")
            }
            comments |= Counter(part.get("comments", ()))
        if any(part.get("confidential") for part in parts):
            record["confidential"] = True
        return record | ({"comments": list(comments.elements())} if comments else {})

    def _entry_for(self, place: Place, record: Record, repository: str) -> Entry:
        project, number = sys.intern(record["project"]), record["number"]
        likeness = Likeness(
            digest(record.get("title")), digest(record.get("description")), record.get("created")
        )
        name: object = (project, number)
        if not number:
            # Equal rows in one file are separate items; the same row in two files is one.
            self._twins[project, likeness] += 1
            name = (project, likeness, self._twins[project, likeness])
        entry = self._entries.get(name)
        if entry is None:
            entry = self._entries[name] = Entry(place, project, number, likeness, repository, [])
        elif not entry.likeness.matches(likeness) or len({entry.repository, repository} - {""}) > 1:
            raise ValidationError(f"{entry.key} is a different item at {entry.place}.")
        elif likeness.title and not entry.likeness.title:
            entry.place, entry.likeness = place, likeness
        return entry


def _statement(record: Record) -> bytes:
    """What the source says of an item. Stored checksums are of this, so it must not change."""
    said = {name: value for name, value in record.items() if name != "read" and value is not False}
    return orjson.dumps(said, option=orjson.OPT_SORT_KEYS)

"""Tells which of a source's comments are new, since exports give comments no lasting id."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from tracker.importers.snapshots import Mark, marks
from tracker.importers.staging import ZONE_SPREAD
from tracker.models import Comment, ImportedRow

Incoming = tuple[str | None, datetime | None, str]
T = TypeVar("T")


@dataclass
class CommentChanges:
    added: list[Incoming] = field(default_factory=list)
    edited: list[Comment] = field(default_factory=list)


def merge_comments(
    incoming: list[Incoming], row: ImportedRow, here: list[Comment]
) -> CommentChanges:
    """Also adds the new comments to what `row` remembers.

    A comment that was imported before is never added again, even if it has been deleted since.
    """
    seen = [Mark(*mark) for mark in row.values["comments"]]
    local = marks((each.author and each.author.username, each.created, each.body) for each in here)
    unseen, gone = _unmatched(list(zip(marks(incoming), incoming, strict=True)), seen)
    row.values["comments"] = seen + [mark for mark, _ in unseen]
    # An export of Flyswat's own also holds the comments that were written here.
    unseen, _ = _unmatched(unseen, _unmatched([(mark, None) for mark in seen], local)[1])
    earlier: dict[object, Mark] = {(mark.author, mark.second): mark for mark in gone if mark.second}
    untouched = dict(zip(local, here, strict=True))
    changes = CommentChanges()
    for mark, comment in unseen:
        if (before := earlier.pop((mark.author, mark.second), None)) is None:
            changes.added.append(comment)
        elif before in untouched and not untouched[before].edited:
            untouched[before].body = comment[2]
            changes.edited.append(untouched[before])
            row.values["comments"].remove(before)
    return changes


def _unmatched(
    pairs: list[tuple[Mark, T]], known: list[Mark]
) -> tuple[list[tuple[Mark, T]], list[Mark]]:
    """What is left of each side once equal comments, and then alike ones, are paired off."""
    by_body = defaultdict(list)
    for mark in known:
        by_body[mark.body].append(mark)
    for same in (Mark.__eq__, _alike):
        rest = []
        for mark, value in pairs:
            if twin := next((each for each in by_body[mark.body] if same(mark, each)), None):
                by_body[mark.body].remove(twin)
            else:
                rest.append((mark, value))
        pairs = rest
    return pairs, [mark for left in by_body.values() for mark in left]


def _alike(one: Mark, other: Mark) -> bool:
    """Between two exports the time zone can change, or an author's name, but hardly both."""
    if one.second is None or other.second is None:
        return one.author == other.author
    gap = abs(one.second - other.second)
    return gap == 0 or (one.author == other.author and gap <= ZONE_SPREAD.total_seconds())

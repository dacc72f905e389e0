"""Tells which of a source's comments are new or changed, since exports give them no lasting id."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from more_itertools import map_reduce

from tracker import models
from tracker.actions import LoadedComment
from tracker.importers.load.checking import Comment, markup_of
from tracker.importers.load.people import People
from tracker.importers.load.snapshots import Mark, marks
from tracker.importers.load.staging import ZONE_SPREAD

A = TypeVar("A")
B = TypeVar("B")


def loaded(comment: Comment, undated: datetime) -> LoadedComment:
    return LoadedComment(comment[0], comment[1] or undated, comment[2], markup_of(*comment[2:]))


def merge_comments(
    incoming: list[Comment], row: models.ImportedRow, here: list[models.Comment], people: People
) -> tuple[list[Comment], dict[models.Comment, LoadedComment]]:
    """The comments to add, and those to change. Also brings what `row` remembers up to date.

    A comment that was imported before is never added again, even if it has been deleted since.
    """
    seen = [Mark(people.present(author), *rest) for author, *rest in row.values["comments"]]
    stored = marks(
        (each.author.username if each.author else None, each.created, each.body) for each in here
    )
    new, local = dict(enumerate(marks(incoming))), dict(zip(here, stored, strict=True))
    earlier = {mark.author: people.earlier[row.project.key, mark.author] for mark in new.values()}
    imported = _pair(dict(enumerate(seen)), local, {})
    known = _pair(new, dict(enumerate(seen)), earlier)
    # An export of Flyswat's own also holds the comments that were written here.
    for comment in imported.values():
        del local[comment]
    ours = _pair({i: mark for i, mark in new.items() if i not in known}, local, {})
    gone = {seen[j][:2]: j for j in {*range(len(seen))} - {*known.values()} if seen[j].second}
    added, changed = [], {}
    for i, mark in new.items():
        j = known[i] if i in known else None if i in ours else gone.pop(mark[:2], None)
        if j is None or (target := imported.get(j)) is None or target.edited:
            seen += [mark] * (i not in known)
            added += [incoming[i]] * (j is None and i not in ours)
            continue
        was, now = seen[j], loaded(incoming[i], target.created)
        author = mark.author if was.author in earlier[mark.author] else was.author
        is_corrected = bool(incoming[i][3:]) and now.markup != target.markup
        if was.body != mark.body or author != was.author or is_corrected:
            seen[j], changed[target] = (
                Mark(author, was.second, mark.body),
                now._replace(author=author),
            )
    row.values["comments"] = seen
    return added, changed


def _pair(
    left: dict[A, Mark], right: dict[B, Mark], earlier: Mapping[str | None, set[str | None]]
) -> dict[A, B]:
    """Pairs off equal comments, and then alike ones. `earlier` has authors' other accounts."""
    pairs: dict[A, B] = {}
    equal = map_reduce(reversed(right), right.__getitem__)
    for key, mark in left.items():
        if equal.get(mark):
            pairs[key] = equal[mark].pop()
    rest = (key for keys in equal.values() for key in reversed(keys))
    by_body = map_reduce(rest, lambda key: right[key].body)
    for key, mark in left.items():
        for other in () if key in pairs else by_body.get(mark.body, ()):
            if _alike(mark, right[other], {mark.author, *earlier.get(mark.author, ())}):
                pairs[key] = other
                by_body[mark.body].remove(other)
                break
    return pairs


def _alike(one: Mark, other: Mark, authors: set[str | None]) -> bool:
    """Between two exports the time zone can change, or an author's name, but hardly both."""
    if one.second is None or other.second is None:
        return other.author in authors
    gap = abs(one.second - other.second)
    return gap == 0 or (other.author in authors and gap <= ZONE_SPREAD.total_seconds())

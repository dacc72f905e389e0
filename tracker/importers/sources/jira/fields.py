"""What Jira's kinds of link and its own custom fields mean, in CSV and JSON alike."""

import re

from tracker.importers import words
from tracker.importers.values.spelling import squeeze

# Fields that only serve Jira's own pages.
MACHINERY = re.compile(
    r"(global )?rank( \(obsolete\))?|development|(issue|epic) colou?r|epic status|\[chart\].*"
    r"|(open|locked|submitted|total) forms|flagged reason|checklist (progress|text).*",
    re.IGNORECASE,
)


def link_field(kind: str, is_outward: bool) -> str | None:
    """The field of a row that has this link, as `Source.add_links` takes it."""
    meaning = words.meaning("links", squeeze(kind))
    if meaning in ("blocks", "blocked_by"):
        return "blocks" if is_outward == (meaning == "blocks") else "blocked_by"
    if meaning == "duplicate_of":
        return meaning if is_outward else "mirror"
    return meaning if meaning == "related" else None

"""An export in each language of the word files reads as the English one does."""

import csv
import io
import tomllib
from importlib.resources import files

import pytest

from tests.transfer.conftest import only
from tracker.importers import words

CELLS = {
    "title": "Leak",
    "reporter": "ada",
    "owner": "bo",
    "created": "2023-04-18 08:30",
    "updated": "2023-04-20 10:00",
    "due": "2023-05-20",
    "milestone": "2.0",
}
READ = ("Leak", "ada", "bo", "2023-04-18T08:30:00Z", "2023-04-20T10:00:00Z", "2023-05-20", "2.0")
# For each tracker, the cells of two rows. A pair is the topic and the meaning of a word.
CHOICES = {
    "status": [("status", "in_progress"), ("status", "closed")],
    "priority": [("priority", "high"), ("priority", "low")],
}
TYPES = {"type": [("type", "bug"), ("type", "feature")]}
OWN = {
    "jira": {"key": ["WEB-1", "WEB-2"], "confidential": ["Staff", ""]} | TYPES,
    "redmine": {"key": ["1", "2"], "confidential": [("answers", "yes"), ("answers", "no")]} | TYPES,
    "mantis": {
        "key": ["0000001", "0000002"],
        "confidential": [("answers", "private"), ("answers", "public")],
    },
}
TABLES = {
    tracker: tomllib.loads((files(words) / f"{tracker}.toml").read_text(encoding="utf-8"))
    for tracker in words.TRACKERS
}


def export(tracker, language):
    def word(topic, meaning):
        own = TABLES[tracker][language].get(topic, {})
        return (own.get(meaning) or TABLES[tracker]["en"][topic][meaning]).split(",")[0]

    columns = OWN[tracker] | {role: [cell] * 2 for role, cell in CELLS.items()} | CHOICES
    writer = csv.writer(text := io.StringIO())
    writer.writerow(word("columns", role) for role in columns)
    for cells in zip(*columns.values(), strict=True):
        writer.writerow(cell if isinstance(cell, str) else word(*cell) for cell in cells)
    return text.getvalue()


@pytest.mark.parametrize(
    ("tracker", "language"), [(name, each) for name in TABLES for each in TABLES[name]]
)
def test_every_language(load, tracker, language):
    load(export(tracker, language))
    assert only(*CELLS) == [READ] * 2
    assert only("key", "status", "priority", "confidential") == [
        ("WEB-1", "in_progress", "high", True),
        # A later Redmine may put its Bosnian yes and no right, so both hide a row.
        ("WEB-2", "closed", "low", (tracker, language) == ("redmine", "bs") or None),
    ]
    assert only("type") == ["bug", "bug" if tracker == "mantis" else "feature"]

"""Composes the demo's items from the sentences beside this file. It knows nothing of Django."""

import tomllib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

ITEM_COUNT = 2000
HISTORY_DAYS = 730
RELEASES = ("2.8", "2.9", "3.0", "3.1", "3.2", "4.0", "4.1")
RELEASE_DAYS = 140

PEOPLE = (
    "amara", "ingrid", "joe", "john", "mateo", "mei", "noor",
    "olek", "priya", "steven", "søren", "tariq", "zoë",
)  # fmt: skip
REPORTER = "tiffin.kitchen"  # A customer.
EXTRA_LABELS = {
    "bug": ("customer", "customer", "needs-repro", "good first issue", "help wanted"),
    "task": ("tech-debt", "tech-debt", "good first issue", "help wanted"),
    "feature": ("customer", "needs-design", "help wanted"),
}
LABEL_CUES = {
    "regression": ("regression", "since "),
    "performance": ("seconds", "memory", "cpu", "n+1", "profile ", "load test"),
    "accessibility": ("screen reader", "focus", "accessibility", "unreadable"),
    "i18n": ("translat", "german", "language", "accents"),
    "security": ("secrets", "revoked", "their access", "two-factor", "who may"),
    "docs": ("document", "runbook", "help centre"),
}


@dataclass
class Draft:
    """An item whose times are ages in days, and whose people are names."""

    title: str
    description: str
    days: float
    labels: list[str] = field(default_factory=list)
    type: str = "bug"
    status: str = "open"
    priority: str = ""
    reporter: str = "amara"
    owner: str | None = None
    milestone: str | None = None
    estimate: float | None = None
    fingerprint: str | None = None
    occurrences: int | None = None
    duplicate_of: str | None = None
    parent: str | None = None  # Links are titles.
    blocks: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    resolution: str | None = None
    closed: float | None = None
    closer: str | None = None
    due: float | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    comments: list[tuple[str, float, str]] = field(default_factory=list)


class Slots(dict[str, str]):
    """Fills each {slot} on first use and then keeps to that choice."""

    def __init__(self, choices: Mapping[str, Any], random: Random) -> None:
        super().__init__(label=choices["label"])
        self.choices = choices
        self.random = random

    def __missing__(self, slot: str) -> str:
        self[slot] = self.fresh(slot)
        return self[slot]

    def fresh(self, slot: str) -> str:
        sentence: str = self.random.choice(self.choices[slot])
        return sentence.format_map(self).strip()


def days_until(release: str) -> int:
    """Negative for a past release. The last two are still to come."""
    return (RELEASES.index(release) + 1) * RELEASE_DAYS - HISTORY_DAYS - 70


def write_drafts() -> list[Draft]:
    """Always the same items, oldest first."""
    random = Random(2010)
    phrases, areas = _load("phrases"), _load("areas")["area"]
    drafts = {story["title"]: Draft(**story) for story in _load("stories")["story"]}
    while len(drafts) < ITEM_COUNT:
        area = random.choice(areas)
        slots = Slots(ChainMap(area, phrases[area["kind"]], phrases["common"]), random)
        draft = _draft(slots, area["crew"], random)
        drafts.setdefault(draft.title, draft)
    return sorted(drafts.values(), key=lambda draft: -draft.days)


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def _draft(slots: Slots, crew: list[str], random: Random) -> Draft:
    (kind,) = random.choices(("bug", "task", "feature"), (55, 25, 20))
    title = slots[kind]
    days = 0.2 + HISTORY_DAYS * random.random() ** 1.3
    closed = random.random() < min(0.9, 0.15 + days / 250)
    (status,) = random.choices(("new", "open", "in_progress", "qa"), (25, 45, 18, 12))
    draft = Draft(
        title=title[0].upper() + title[1:],
        description=slots[f"{kind}_text"],
        days=days,
        labels=[slots["label"]],
        type=kind,
        status="closed" if closed else status,
        reporter=random.choice(PEOPLE),
    )
    draft.labels += [
        label for label, cues in LABEL_CUES.items() if any(cue in title.lower() for cue in cues)
    ]
    if random.random() < 0.3:
        draft.labels.append(random.choice(EXTRA_LABELS[kind]))
    if draft.status != "new":
        _triage(draft, crew, random)
        _discuss(draft, slots, [*crew, draft.reporter], random)
    return draft


def _triage(draft: Draft, crew: list[str], random: Random) -> None:
    (draft.priority,) = random.choices(
        ("critical", "high", "medium", "low", ""), (4, 20, 40, 22, 14)
    )
    if draft.status != "open" or random.random() < 0.55:
        draft.owner = random.choice(crew)
    if random.random() < 0.7:
        draft.estimate = random.choice((0.5, 1, 1, 2, 2, 3, 3, 5, 8, 13))
    if random.random() < 0.75:
        following = next(release for release in RELEASES if days_until(release) > -draft.days)
        draft.milestone = following if draft.status == "closed" else random.choice(RELEASES[-2:])


def _discuss(draft: Draft, slots: Slots, voices: list[str], random: Random) -> None:
    slot = "bug_comment" if draft.type == "bug" else "comment"
    remarks = dict.fromkeys(slots.fresh(slot) for _ in range(random.choice((0, 0, 1, 1, 2, 3, 6))))
    said = [(random.choice(voices), remark) for remark in remarks]
    if draft.status == "closed" and draft.owner:
        said.append((draft.owner, slots["closing"]))
    age = draft.days
    for author, remark in said:
        age -= random.random() * min(age / 2, 12)
        draft.comments.append((author, age, remark))

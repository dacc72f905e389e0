"""Gives the demo's drafts their closings, sprints, customers, due dates and links."""

from itertools import pairwise
from random import Random

from more_itertools import map_reduce

from tracker.demo.drafts import Draft

SPRINT_DAYS = 14
SPRINTS = {"Sprint 52": 5, "Sprint 53": 5 - SPRINT_DAYS}
"""The current one and the next, each with the age of its start in days."""
CURRENT_SPRINT, NEXT_SPRINT = SPRINTS
CUSTOMERS = ("Acme Florists", "Harbour Books", "Northside Pharmacy", "Tiffin Kitchen")
CHECKLIST = (
    "\n\nBefore this ships:\n\n- [x] Agree on the design\n- [ ] Build it\n- [ ] Tell the couriers"
)
BUG_TEMPLATE = "**What happened**\n\n\n**What I expected**\n\n\n**Steps**\n\n1. "
LABELS = {
    "regression": ("red", "It worked in an earlier release"),
    "customer": ("blue", "Reported by someone who pays us"),
    "good first issue": ("green", "Small, and needs no history"),
    "tech-debt": ("grey", "Makes later work cheaper"),
}


def plan(drafts: list[Draft]) -> None:
    """Always the same."""
    random = Random(2011)
    for draft in drafts:
        (_close if draft.status == "closed" else _schedule)(draft, random)
        if "customer" in draft.labels:
            draft.fields["customer"] = random.sample(CUSTOMERS, random.choice((1, 1, 2)))
            draft.fields["affected_users"] = random.choice((1, 3, 12, 40, 250))
    recent = (each for each in drafts if each.days < 120 and each.labels and not each.duplicate_of)
    for area in map_reduce(recent, lambda draft: draft.labels[0]).values():
        _link(area, random)


def _close(draft: Draft, random: Random) -> None:
    last_word = min([draft.days, *(days for _, days, _ in draft.comments)])
    draft.closed, draft.closer = last_word, draft.owner or draft.reporter
    (resolution,) = random.choices(("done", "wontfix", "invalid"), (90, 6, 4))
    draft.resolution = "duplicate" if draft.duplicate_of else resolution
    if draft.resolution == "done" and last_word < SPRINTS[CURRENT_SPRINT]:
        draft.milestone = CURRENT_SPRINT


def _schedule(draft: Draft, random: Random) -> None:
    if draft.status in ("in_progress", "qa") and random.random() < 0.2:
        draft.milestone = CURRENT_SPRINT
        draft.due = random.randint(-12, 4) if random.random() < 0.5 else None
    elif draft.status == "open" and random.random() < 0.08:
        draft.milestone = random.choice((CURRENT_SPRINT, NEXT_SPRINT))


def _link(area: list[Draft], random: Random) -> None:
    """In each area, a feature is split into tasks, some of which wait for each other."""
    features = [each for each in area if each.type == "feature" and each.status != "closed"]
    tasks = [each for each in area if each.type == "task"][-4:]
    for feature in features[-1:]:
        feature.description += CHECKLIST
        for task in tasks:
            task.parent = feature.title
        for first, second in pairwise(task for task in tasks if task.status != "closed"):
            first.blocks.append(second.title)
    if len(bugs := [each for each in area if each.type == "bug"]) > 1:
        one, other = random.sample(bugs, 2)
        one.related.append(other.title)

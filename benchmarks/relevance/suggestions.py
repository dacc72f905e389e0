"""Do an item's earlier neighbours vote for the labels and the owner that it really got?"""

from collections.abc import Sequence
from contextlib import nullcontext

from django.test import override_settings

from benchmarks.relevance.tracker import Tracker
from benchmarks.speed.report import Cell, Report
from tracker.models import Item
from tracker.suggestions import votes

SAMPLE = 1_000
OWNERS = 3


def measure(tracker: Tracker, report: Report) -> None:
    """Items are spread evenly over the later half of history. Only earlier ones vote."""
    labelled = {*Item.labels.through.objects.values_list("item", flat=True)}
    by_age = sorted(tracker.items.values(), key=lambda item: (item.created, item.pk))
    later = [item for item in by_age[len(by_age) // 2 :] if item.pk in labelled]
    sample = later[:: max(len(later) // SAMPLE, 1)][:SAMPLE]
    if not sample:
        report.say("No item of the corpus has a label.")
        return
    rows = []
    for name, setting in (
        ("Flyswat", nullcontext()),
        ("Flyswat, model off", override_settings(SEARCH_MODEL_DIR=None)),
    ):
        with setting:
            for half, items in (("tuned half", sample[::2]), ("held-out half", sample[1::2])):
                rows.append([f"{name}, {half}", *_shares(tracker, items)])
    headings = ("Method", "A label is offered", "The first is right", "All offered that are right")
    report.table(
        f"Suggestions for {len(sample):,} items", (*headings, f"Owner in the first {OWNERS}"), rows
    )


def _shares(tracker: Tracker, items: Sequence[Item]) -> list[Cell]:
    offered, first, each, owners = [], [], [], []
    for item in items:
        labels, people = votes(item, tracker.searcher, None)
        real = {*item.labels.values_list("name", flat=True)}
        offered.append(bool(labels))
        first += [name in real for name in labels[:1]]
        each += [name in real for name in labels]
        owners += [item.owner.username in people[:OWNERS]] if item.owner else []
    return [
        f"{sum(hits) / len(hits):.1%}" if hits else "" for hits in (offered, first, each, owners)
    ]

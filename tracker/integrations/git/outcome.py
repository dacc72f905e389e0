"""What a delivery did, and why an item stayed open, as the log words it."""

from collections.abc import Collection

from django.db.models import IntegerChoices
from more_itertools import map_reduce

KEYS_LISTED = 20


class Fate(IntegerChoices):
    """What became of an item. Where several apply, the highest is given."""

    UNKNOWN = 1, "No item of this project: {keys}."
    NOT_ASKED = (
        2,
        "{keys} stayed open: closing takes words such as “Fixes {first}”, "
        "outside a denial, a quotation or a revert.",
    )
    NOT_LANDED = 3, "{keys} stayed open: this has not reached the default branch."
    AFTER_MERGE = 4, "{keys} stayed open: only the merge itself closes, not a later edit."
    SPENT = 5, "{keys} stayed open: this commit or merge has had its one chance."
    REWRITTEN = 6, "{keys} stayed open: this looks like a copy of a commit that had its chance."
    FORCED = 7, "{keys} stayed open: a forced push closes nothing."
    WAS_CLOSED = 8, "Already closed: {keys}."
    STARTED = 9, "Started {keys}."
    CLOSED = 10, "Closed {keys}."


class Outcome:
    def __init__(self) -> None:
        self.linked: list[str] = []
        self.remarks: list[str] = []
        self._fates: dict[str, Fate] = {}

    def note(self, key: str, fate: Fate) -> None:
        self._fates[key] = max(fate, self._fates.get(key, fate))

    def __str__(self) -> str:
        said = [f"Linked {_listed(dict.fromkeys(self.linked))}."] if self.linked else []
        by_fate = map_reduce(self._fates, self._fates.__getitem__)
        for fate, keys in sorted(by_fate.items(), reverse=True):
            said.append(fate.label.format(keys=_listed(keys), first=keys[0]))
        said += dict.fromkeys(self.remarks)
        return " ".join(said) or "It names no item of this project."


def _listed(keys: Collection[str]) -> str:
    more = len(keys) - KEYS_LISTED
    return ", ".join([*keys][:KEYS_LISTED]) + (f" and {more:,} more" if more > 0 else "")

"""Changes as one viewer may know them."""

from collections.abc import Iterable
from copy import copy

from tracker.fields import CLOSING, FIELDS, LINKS
from tracker.models import Change
from tracker.permissions import Actor


def shown_to(actor: Actor, changes: Iterable[Change]) -> list[Change]:
    """With keys in place of ids, and without what was only done to a hidden link."""
    shown = {change.pk: change for change in changes if not _is_for_undo(change)}
    for name in (*LINKS, "project"):
        own = [change for change in shown.values() if change.field == name]
        stored = [value for change in own for value in (change.old, change.new)]
        values = iter(FIELDS[name].shown_to(actor, stored) if own else ())
        for change in own:
            shown[change.pk] = seen = copy(change)
            seen.old, seen.new = next(values), next(values)
            # A duplicate's history says so when its original is deleted.
            if seen.old == seen.new and (name, change.new) != ("duplicate_of", None):
                del shown[change.pk]
    return list(shown.values())


def _is_for_undo(change: Change) -> bool:
    """Reopening keeps what it clears. The change of status says all that readers need."""
    return change.field in CLOSING and (change.field != "resolution" or change.new is None)

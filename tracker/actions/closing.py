"""How an item's status, resolution, original, closing date and closer bind each other."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from tracker.fields import CLOSING
from tracker.fields.base import Values
from tracker.models import Resolution, Status
from tracker.permissions import Actor, person

NAMES = {"status", "duplicate_of", *CLOSING}
CLOSED, DONE, DUPLICATE = Status.CLOSED.value, Resolution.DONE.value, Resolution.DUPLICATE.value


def edited(actor: Actor, wish: Values, now: Values) -> Values:
    """The wish, with all that follows from it."""
    if NAMES.isdisjoint(wish):
        return wish
    wish = dict(wish)
    if wish.get("duplicate_of"):
        wish |= {"status": CLOSED, "resolution": DUPLICATE}
    elif resolution := wish.get("resolution"):
        if wish.setdefault("status", CLOSED) != CLOSED:
            raise ValidationError({"resolution": "Only a closed item has a resolution."})
        wish |= {} if resolution == DUPLICATE else {"duplicate_of": None}
    if wish.get("status", now["status"]) != CLOSED:
        return wish | dict.fromkeys(CLOSING) | {"duplicate_of": None}
    if now["status"] != CLOSED:
        closer = person(actor)
        wish |= {"closed": timezone.now(), "closer": closer and closer.username}
        wish["resolution"] = wish.get("resolution") or DONE
    return wish


def restored(wish: Values, now: Values) -> tuple[Values, list[str]]:
    """The same for values from before or elsewhere, and those of them that must be passed over.

    Nothing is dated, since nobody closed the item just now.
    """
    if NAMES.isdisjoint(wish):
        return wish, []
    after = now | wish
    unheeded: list[str] = []
    if after["duplicate_of"] and after["status"] != CLOSED:
        unheeded = ["duplicate_of" if "duplicate_of" in wish else "status"]
        wish = {name: value for name, value in wish.items() if name not in unheeded}
        after = now | wish
    if after["status"] != CLOSED:
        return wish | dict.fromkeys(CLOSING), unheeded
    if after["duplicate_of"] and not after["resolution"]:
        return wish | {"resolution": DUPLICATE}, unheeded
    return wish, unheeded

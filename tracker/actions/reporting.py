"""Which fields a reporter may give, and how much they may add at a time."""

from django.core.exceptions import PermissionDenied, ValidationError

from tracker import limits, permissions, sql
from tracker.accounts import throttle
from tracker.fields import INPUTS
from tracker.fields.base import Values
from tracker.models import Project, Role
from tracker.permissions import Actor

REPORTED = ("title", "description", "type", "confidential", "fingerprint")
"""The fields that a reporter gives."""
ALLOWANCES = {"items": limits.REPORTS, "comments and files": limits.REPLIES}


class TooFast(ValidationError):
    """A reporter has used up an allowance."""


def require_may_give(actor: Actor, project: Project, given: Values) -> None:
    others = [n for n, v in given.items() if n not in REPORTED and v != INPUTS[n].default]
    if others and not permissions.may(actor, project, Role.MEMBER):
        raise PermissionDenied(f"You need the member role to set {', '.join(others)}.")


def spend(actor: Actor, project: Project | None, what: str) -> None:
    """Counts one of `ALLOWANCES` against anyone who is no member here or, for None, anywhere.

    Call it in the action's transaction, so that what is refused does not count.
    """
    own = permissions.projects_with_role(actor, Role.MEMBER)
    if actor is None or (own.contains(project) if project else own.exists()):
        return
    sql.take_turn(allowance := f"{what} of {actor.pk}")
    if not throttle.spend(allowance, ALLOWANCES[what]):
        raise TooFast(
            f"A reporter can add {ALLOWANCES[what]} {what} in {limits.THROTTLE_MINUTES} minutes."
            " Nothing was saved: try again a little later."
        )

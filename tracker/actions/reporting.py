"""What holds for a reporter, and for a crash that is reported again."""

from django.core.exceptions import PermissionDenied, ValidationError

from tracker import limits, notifications, permissions, sql
from tracker.accounts import throttle
from tracker.actions import rules, store
from tracker.fields import INPUTS
from tracker.fields.base import Values
from tracker.models import Item, Project, Resolution, Role, Status
from tracker.permissions import Actor, person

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


def count_again(actor: Actor, project: Project, fingerprint: str) -> Item | None:
    """The item that has this fingerprint, counted once more. Call it in a transaction.

    A hidden one does not exist for the actor, whose report then makes another.
    """
    sql.take_turn("crashes")
    seen = permissions.visible_items(actor).filter(project=project).as_links()
    if not (found := seen.filter(fingerprint=fingerprint).order_by("pk").first()):
        return None
    item = store.lock(found)
    store.save(item, {"occurrences": min((item.occurrences or 1) + 1, limits.NUMBER)})
    # A duplicate is fixed when its original is.
    *_, last = Item.objects.filter(pk=item.pk).originals().get(item.pk, [item.pk])
    if project.items.filter(pk=last, resolution=Resolution.DONE).exists():
        [locked] = store.lock_all([last])
        plan = rules.plan(actor, {each: {"status": Status.NEW.value} for each in locked})
        notifications.announce(person(actor), store.update(person(actor), plan, in_bulk=False))
    return seen.get(pk=item.pk)

"""A crash that is reported again."""

from tracker import limits
from tracker.actions import store
from tracker.actions.bulk import apply_to_all
from tracker.fields.crashes import item_with
from tracker.models import Item, Project, Resolution, Status
from tracker.permissions import Actor


def count_again(actor: Actor, project: Project, fingerprint: str) -> Item | None:
    """The item that has this fingerprint, counted once more and reopened if it was fixed.

    Call it in a transaction.
    """
    if not (found := item_with(fingerprint, project.pk, actor)):
        return None
    item = store.lock(found)
    store.save(item, {"occurrences": min((item.occurrences or 1) + 1, limits.NUMBER)})
    # A duplicate is fixed when its original is.
    *_, last = Item.objects.filter(pk=item.pk).originals().get(item.pk, [item.pk])
    if project.items.filter(pk=last, resolution=Resolution.DONE).exists():
        apply_to_all(actor, [last], {"status": Status.NEW.value})
        return store.lock(item)
    return item

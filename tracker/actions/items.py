from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from tracker import notifications, permissions
from tracker.actions import attachments, history, store, values
from tracker.actions.values import Values
from tracker.models import Item, Project, Role, Status, User
from tracker.models.items import involved_in
from tracker.notifications import Event
from tracker.permissions import Actor, person, require, role_to_delete


def create_item(actor: Actor, project: Project, /, **fields: object) -> Item:
    require(actor, project, Role.MEMBER)
    wanted = values.clean({"title": "", **fields})
    check_owner(actor, [project], wanted)
    if wanted.get("duplicate_of"):
        wanted |= {
            "duplicate_of": find_original(actor, wanted["duplicate_of"]).pk,
            "status": Status.CLOSED.value,
        }
    now = timezone.now()
    with transaction.atomic():
        columns = dict(
            store.column(field, value, project.pk)
            for field, value in wanted.items()
            if field not in history.LABEL_FIELDS
        )
        item = Item.objects.create(
            project=project, reporter=person(actor), created=now, updated=now, **columns
        )
        labels = [*wanted.get("labels", ()), *wanted.get("add_labels", ())]
        store.relabel([store.Difference(item, "labels", [], labels)])
        attachments.claim(actor, item, item.description)
        events = [Event(item, "created", item.description)]
        if item.owner:
            events.append(Event(item, "assigned"))
        notifications.announce(person(actor), events)
    return item


def edit_item(
    actor: Actor, item: Item, based_on: Mapping[str, str] | None = None, /, **fields: object
) -> Item:
    """Changes only the fields given, and brings `item` up to date.

    `add_labels` and `remove_labels` leave other labels alone. `based_on` gives the fingerprint of
    each text as the actor last saw it: Conflict is raised if it has changed since.
    """
    require(actor, item.project, Role.MEMBER)
    wanted = values.clean(fields)
    check_owner(actor, [item.project], wanted)
    with transaction.atomic():
        if wanted.get("duplicate_of"):
            wanted["duplicate_of"] = find_original(actor, wanted["duplicate_of"], item).pk
        differences = history.compare([lock(item)], wanted)
        for each in differences:
            values.check_unchanged(each.field, each.old, (based_on or {}).get(each.field))
        if differences:
            attachments.claim(actor, item, wanted.get("description", ""))
            notifications.announce(person(actor), history.record(actor, differences))
        item.refresh_from_db(from_queryset=Item.objects.select_related("project"))
    return item


def delete_item(actor: Actor, item: Item) -> None:
    """Members delete what they reported; the project's admins delete anything."""
    require(actor, item.project, role_to_delete(actor, item.reporter_id))
    with transaction.atomic():
        lock(item).delete()


def lock(item: Item) -> Item:
    for locked in store.lock([item.pk]):
        return locked
    raise ValidationError(f"{item.key} has been deleted.")


def assignable(actor: Actor, project: Project) -> QuerySet[User]:
    if actor is None or actor.is_superuser:
        return User.objects.all()
    return User.objects.filter(Q(pk=actor.pk) | involved_in(project))


def check_owner(actor: Actor, projects: Iterable[Project], wanted: Values) -> None:
    if name := wanted.get("owner"):
        for project in projects:
            if not assignable(actor, project).filter(username=name).exists():
                raise ValidationError({"owner": f"Nobody in {project.key} is called “{name}”."})


def find_original(actor: Actor, key: str, duplicate: Item | None = None) -> Item:
    items = Item.objects.all() if actor is None else permissions.visible_items(actor)
    original = items.with_keys([key]).only("duplicate_of").first()
    if original is None:
        raise ValidationError({"duplicate_of": f"There is no item {key}."})
    if original == duplicate:
        raise ValidationError({"duplicate_of": "An item cannot be a duplicate of itself."})
    if duplicate and _leads_to(original, duplicate):
        raise ValidationError({"duplicate_of": f"{key} is already a duplicate of this item."})
    return original


def _leads_to(start: Item, end: Item) -> bool:
    originals = Item.objects.values_list("duplicate_of", flat=True)
    passed, pk = set(), start.duplicate_of_id
    while pk is not None and pk not in passed:
        passed.add(pk)
        pk = originals.filter(pk=pk).first()
    return end.pk in passed

"""Turns a wish for some fields into differences, and differences into rows, history and events."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.utils import timezone

from tracker import limits
from tracker.actions import store
from tracker.actions.store import Difference
from tracker.actions.values import Values
from tracker.markdown.references import mentions
from tracker.models import BulkEdit, Change, Item, Status
from tracker.notifications import Event
from tracker.permissions import Actor, person

LABEL_FIELDS = frozenset({"labels", "add_labels", "remove_labels"})


def compare(items: list[Item], wanted: Values) -> list[Difference]:
    """What must change on these locked items for them to have the wanted values."""
    plain = {field: value for field, value in wanted.items() if field not in LABEL_FIELDS}
    if plain.get("duplicate_of"):
        plain["status"] = Status.CLOSED.value
    elif plain.get("status", Status.CLOSED) != Status.CLOSED:
        plain["duplicate_of"] = None
    relabelling = not LABEL_FIELDS.isdisjoint(wanted)
    current = store.read(items, [*plain, "labels"] if relabelling else plain)
    in_project = {pk: _spelt_as_in(pk, plain) for pk in {item.project_id for item in items}}
    differences = []
    for item in items:
        values = in_project[item.project_id]
        for field, old in current[item.pk].items():
            new = _labels(item, old, wanted) if field == "labels" else values[field]
            if new != old:
                differences.append(Difference(item, field, old, new))
    return differences


def _spelt_as_in(project_id: int, values: Values) -> Values:
    typed = values.get("milestone")
    return values | {"milestone": store.milestone_name(project_id, typed)} if typed else values


def _labels(item: Item, old: list[str], wanted: Values) -> list[str]:
    names = {*wanted.get("labels", old), *wanted.get("add_labels", ())}
    names -= set(wanted.get("remove_labels", ()))
    if len(names) > max(len(old), limits.LABELS_PER_ITEM):
        raise ValidationError(
            {"labels": f"{item.key} would have more than {limits.LABELS_PER_ITEM} labels."}
        )
    return sorted(names)


def record(
    actor: Actor, differences: list[Difference], bulk_edit: BulkEdit | None = None
) -> list[Event]:
    """Writes the differences and their history. The caller announces the events returned."""
    now = timezone.now()
    store.write(differences, now)
    Change.objects.bulk_create(
        Change(
            item=each.item,
            actor=person(actor),
            created=now,
            bulk_edit=bulk_edit,
            field=each.field,
            old=each.old,
            new=each.new,
        )
        for each in differences
    )
    return list(_events(differences))


def _events(differences: list[Difference]) -> Iterator[Event]:
    assigned = {each.item for each in differences if each.field == "owner" and each.new}
    texts = {each.item: each for each in differences if each.field == "description"}
    for item in dict.fromkeys(each.item for each in differences):
        if item in assigned:
            yield Event(item, "assigned")
        text = texts.get(item)
        yield Event(item, "changed", new_mentions(text.old, text.new) if text else "")


def new_mentions(old: str, new: str) -> str:
    """The @names that an edit added, so that people already mentioned are not told again."""
    return " ".join(f"@{name}" for name in sorted(mentions(new) - mentions(old)))

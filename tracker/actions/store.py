"""Reads and writes items' fields as item-format values, in a few queries for any number of items.

The one exception to the format is `duplicate_of`, a primary key, so that history never spells out
the key of an item that its reader may not see.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tracker.actions.values import Values
from tracker.models import Item, Label, Milestone, User

ItemLabel = Item.labels.through
LOOKUPS = {"owner": "owner__username", "milestone": "milestone__name"}


@dataclass(frozen=True)
class Difference:
    item: Item
    field: str
    old: Any
    new: Any


def lock(pks: Collection[int]) -> list[Item]:
    """The items as they now are, locked for the transaction in an order that cannot deadlock."""
    items = Item.objects.filter(pk__in=pks).select_for_update(of=("self",), no_key=True)
    return list(items.as_links().order_by("pk"))


def read(items: list[Item], fields: Collection[str]) -> dict[int, Values]:
    columns = [field for field in fields if field != "labels"]
    rows = Item.objects.filter(pk__in=[item.pk for item in items]).values_list(
        "pk", *(LOOKUPS.get(field, field) for field in columns)
    )
    values = {pk: dict(zip(columns, row, strict=True)) for pk, *row in rows}
    if "priority" in fields:
        for value in values.values():
            value["priority"] = value["priority"] or None
    if "labels" in fields:
        names = defaultdict(list)
        for pk, name in ItemLabel.objects.filter(item__in=values).values_list(
            "item", "label__name"
        ):
            names[pk].append(name)
        for pk, value in values.items():
            value["labels"] = sorted(names[pk])
    return values


def write(differences: list[Difference], now: datetime) -> None:
    """Stores the new values, and sets them on the items in hand."""
    alike = defaultdict(list)
    for each in differences:
        each.item.updated = now
        if each.field != "labels":
            alike[each.field, each.new, each.item.project_id].append(each.item)
    for (field, value, project_id), items in alike.items():
        attribute, stored = column(field, value, project_id)
        Item.objects.filter(pk__in=[item.pk for item in items]).update(
            updated=now, **{attribute: stored}
        )
        for item in items:
            setattr(item, attribute, stored)
    if relabelled := [each for each in differences if each.field == "labels"]:
        relabel(relabelled)
        Item.objects.filter(pk__in=[each.item.pk for each in relabelled]).update(updated=now)


def column(field: str, value: Any, project_id: int) -> tuple[str, Any]:
    """The model's attribute and value for a field. Like a label, a new milestone is made."""
    match field:
        case "priority":
            return field, value or ""
        case "duplicate_of":
            return "duplicate_of_id", value
        case "owner" if value:
            return field, User.objects.get(username=value)
        case "milestone" if value:
            name = milestone_name(project_id, value)
            return field, Milestone.objects.get_or_create(project_id=project_id, name=name)[0]
    return field, value


def milestone_name(project_id: int, typed: str) -> str:
    """As the project already spells it. Queries could not tell "Beta" from "beta"."""
    alike = Milestone.objects.filter(project=project_id, name__iexact=typed)
    names = list(alike.values_list("name", flat=True))
    return names[0] if names and typed not in names else typed


def relabel(differences: Iterable[Difference]) -> None:
    gaining, losing = defaultdict(list), defaultdict(list)
    for each in differences:
        for name in set(each.new) - set(each.old):
            gaining[name].append(each.item.pk)
        for name in set(each.old) - set(each.new):
            losing[name].append(each.item.pk)
    for name, pks in losing.items():
        ItemLabel.objects.filter(label__name=name, item__in=pks).delete()
    labels = Label.objects.in_bulk(gaining, field_name="name")
    for name in sorted(gaining.keys() - labels.keys()):
        labels[name] = Label.objects.get_or_create(name=name)[0]
    ItemLabel.objects.bulk_create(
        ItemLabel(item_id=pk, label_id=labels[name].pk)
        for name, pks in gaining.items()
        for pk in pks
    )

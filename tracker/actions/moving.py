"""Moves items to another project, which gains the milestones and custom fields that they use."""

from collections.abc import Sequence

from more_itertools import map_reduce

from search import upkeep
from tracker import fields, sql
from tracker.fields import FIELDS, custom
from tracker.fields.base import Difference, Values
from tracker.models import CustomField, FormerKey, Item, Project
from tracker.search_index import item_index

CARRIED = [FIELDS["milestone"], FIELDS["fields"]]


def move(differences: Sequence[Difference]) -> None:
    """Carries out those of the differences that are moves, and brings their items up to date."""
    replaced = {(each.item.pk, each.field) for each in differences}
    moves = (each for each in differences if each.field == "project")
    for pk, items in map_reduce(moves, lambda each: each.new, lambda each: each.item).items():
        project = Project.objects.get(pk=pk)
        values = fields.read((item.pk for item in items), CARRIED)
        _define_fields(project, {(i.project_id, n) for i in items for n in values[i.pk]["fields"]})
        _renumber(project, items)
        rows: dict[int, Values] = {i.pk: {"project_id": pk, "number": i.number} for i in items}
        for field in CARRIED:
            own = [
                field.default if (item.pk, field.name) in replaced else values[item.pk][field.name]
                for item in items
            ]
            respelt = field.respell(None, [(pk, value) for value in own])
            for item, stored in zip(
                items, field.to_column([(pk, v) for v in respelt]), strict=True
            ):
                rows[item.pk][str(field.column)] = stored
        sql.update(Item, rows)
        item_index.touch(rows, ["project", "number", *(field.name for field in CARRIED)])


def _renumber(project: Project, items: list[Item]) -> None:
    """An item that comes back gets its old number."""
    earlier = {pk: number for number, pk in FormerKey.numbers_in(project.key).items()}
    FormerKey.objects.bulk_create(FormerKey(item=item, key=item.key) for item in items)
    numbers = project.claim_numbers([earlier.get(item.pk) for item in items])
    for item, number in zip(items, numbers, strict=True):
        item.project, item.number = project, number
    FormerKey.objects.filter(key__in=[item.key for item in items if item.pk in earlier]).delete()


def _define_fields(project: Project, used: set[tuple[int, str]]) -> None:
    """`used` has names, each after the project that defines it."""
    defined = custom.definitions([project.pk, *(pk for pk, _ in used)])
    missing = {
        name: CustomField(project=project, name=name, kind=defined[pk][name].kind)
        for pk, name in sorted(used)
        if name not in defined[project.pk] and name in defined[pk]
    }
    if CustomField.objects.bulk_create(missing.values()):
        upkeep.fields_changed(item_index)

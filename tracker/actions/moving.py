"""Moves items to another project, which gains the names and custom fields that they use."""

from collections.abc import Iterator, Mapping
from typing import Any

from more_itertools import map_reduce

from tracker import fields
from tracker.actions import rules
from tracker.fields import FIELDS, custom
from tracker.fields.base import Difference, Field
from tracker.fields.names import ProjectNames, names_in
from tracker.models import FormerKey, Item, Label, Milestone, Project
from tracker.models.names import Named

CARRIED = [FIELDS["milestone"], FIELDS["labels"], FIELDS["fields"]]
# Not a label's description, which may be private.
DETAILS: dict[type[Named], tuple[str, ...]] = {
    Milestone: ("start", "due", "is_closed"),
    Label: ("colour",),
}


def move(plan: rules.Plan) -> Iterator[Difference]:
    """Renumbers the items that move, and gives the values to store again in their new projects."""
    moves = (each for each in plan.differences if each.field == "project")
    for pk, items in map_reduce(moves, lambda each: each.new, lambda each: each.item).items():
        project, homes = Project.objects.get(pk=pk), {item.pk: item.project_id for item in items}
        values = fields.read(homes, CARRIED)
        _renumber(project, items)
        for field in CARRIED:
            olds = {item: values[item][field.name] for item in homes}
            news = _carry(plan, field, project, homes, olds)
            staying = (item for item in items if item.pk in news)
            yield from (Difference(i, field.name, olds[i.pk], news[i.pk]) for i in staying)


def _carry(
    plan: rules.Plan, field: Field, project: Project, homes: Mapping[int, int], olds: dict[int, Any]
) -> dict[int, Any]:
    """The items' old values as the new project spells them, unless the plan gives them others."""
    replaced = {
        each.item.pk: each.new
        for each in plan.differences
        if each.field == field.name and each.item.pk in homes
    }
    staying = [pk for pk in olds if pk not in replaced]
    news = rules.spelt(None, field, [(project.pk, olds[pk]) for pk in staying], plan.restoring)
    given = dict(zip(staying, news, strict=True)) | replaced
    if isinstance(field, ProjectNames):
        _copy_names(field.model, project, given)
    else:
        _define_fields(project, {(homes[pk], name) for pk in given for name in given[pk] or ()})
    return {pk: given[pk] for pk in staying}


def _copy_names(model: type[Named], project: Project, given: Mapping[int, Any]) -> None:
    """Of the names that these items are to have, those that they bring and the project lacks."""
    names = {name for value in given.values() for name in names_in(value)}
    names -= {*model.objects.filter(project=project).values_list("name", flat=True)}
    originals = model.objects.filter(items__in=given, name__in=names)  # type: ignore[misc]
    copies = {row["name"]: row for row in originals.values("name", *DETAILS[model]).distinct()}
    model.objects.bulk_create(model.for_item(project.pk, **row) for row in copies.values())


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
        name: defined[pk][name]
        for pk, name in sorted(used)
        if name not in defined[project.pk] and name in defined[pk]
    }
    for name, field in missing.items():
        project.custom_fields.create(name=name, title=field.title, kind=field.kind)

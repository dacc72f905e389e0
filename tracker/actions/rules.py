"""Turns wishes for items' fields into differences, under the rules that hold on every path."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError

from tracker import fields
from tracker.fields import FIELDS
from tracker.fields.base import Difference, Field, Values
from tracker.models import Item, Project, Status
from tracker.permissions import Actor


@dataclass
class Plan:
    differences: list[Difference] = field(default_factory=list)
    passed_over: list[tuple[Item, str]] = field(default_factory=list)
    """The fields that stay as they are, since a rule is against the wish."""


def choose(actor: Actor, projects: Collection[Project], checked: Values) -> Values:
    """An edit as this actor means it. Refuses the people and items that are not theirs to name."""
    chosen = {}
    for name, value in checked.items():
        try:
            chosen[name] = fields.INPUTS[name].choose(actor, projects, value)
        except ValidationError as error:
            raise ValidationError({name: error}) from None
    return chosen


def plan(actor: Actor, wishes: Mapping[Item, Values], *, restoring: bool = False) -> Plan:
    """What must change for these locked items to be as wished. ValidationError if it cannot.

    Undo and imports are `restoring` values from before or elsewhere. There a wish gives way to the
    item: if it breaks a rule, or would change another field, it is passed over.
    """
    result = Plan()
    implied = {
        name for wish in wishes.values() for some in _implied(wish).values() for name in some
    }
    involved = _involved({name for wish in wishes.values() for name in wish} | implied)
    current = fields.read((item.pk for item in wishes), involved)
    whole = {}
    for item, wish in wishes.items():
        if restoring:
            wish = changed(wish, current[item.pk])
        whole[item] = dict(wish)
        for cause, consequences in _implied(wish).items():
            if not restoring:
                whole[item] |= consequences
            elif not consequences.items() <= (current[item.pk] | wish).items():
                del whole[item][cause]
                result.passed_over.append((item, cause))
    for each in involved:
        items = [item for item, wish in whole.items() if not wish.keys().isdisjoint(each.inputs)]
        olds = [current[item.pk][each.name] for item in items]
        wanted = [
            (item.project_id, each.wanted(old, whole[item]))
            for item, old in zip(items, olds, strict=True)
        ]
        planned: dict[int, Any] = {}
        for item, old, new in zip(items, olds, each.respell(actor, wanted), strict=True):
            if new == old:
                continue
            if not (objection := each.objection(old, new, item.pk, planned)):
                planned[item.pk] = new
                result.differences.append(Difference(item, each.name, old, new))
            elif restoring:
                result.passed_over.append((item, each.name))
            else:
                raise ValidationError(
                    {each.name: f"{item.key}: {objection}" if items[1:] else objection}
                )
    return result


def plan_new(actor: Actor, project: Project, wishes: Sequence[Values]) -> list[Values]:
    """Every field of each new item, or ValidationError."""
    wishes = [
        wish | {k: v for some in _implied(wish).values() for k, v in some.items()}
        for wish in wishes
    ]
    records: list[Values] = [{} for _ in wishes]
    for each in FIELDS.values():
        default, inputs = each.default, each.inputs
        wanted = [
            (project.pk, default if wish.keys().isdisjoint(inputs) else each.wanted(default, wish))
            for wish in wishes
        ]
        for record, value in zip(records, each.respell(actor, wanted), strict=True):
            if objection := each.objection(default, value, None, {}):
                raise ValidationError({each.name: objection})
            record[each.name] = value
    return records


def changed(wish: Values, now: Values) -> Values:
    return {name: new for name, new in wish.items() if name not in now or new != now[name]}


def _implied(wish: Values) -> dict[str, Values]:
    """What other fields must be for the wish to hold, by the field that demands it."""
    if wish.get("duplicate_of"):
        return {"duplicate_of": {"status": Status.CLOSED.value}}
    if wish.get("status", Status.CLOSED) != Status.CLOSED:
        return {"status": {"duplicate_of": None}}
    return {}


def _involved(names: set[str]) -> list[Field]:
    return [each for each in FIELDS.values() if not names.isdisjoint(each.inputs)]

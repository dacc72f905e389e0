"""Defining, renaming and deleting a project's custom fields."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from search import upkeep
from tracker import fields, limits, sql
from tracker.actions import saved_searches, store
from tracker.actions.bulk import apply_to_all
from tracker.fields import FIELDS, checks, custom
from tracker.fields.base import Values
from tracker.fields.kinds import Spellings
from tracker.models import Change, CustomField, ImportedRow, Item, Project, Role
from tracker.permissions import Actor, require
from tracker.search_index import RESERVED_NAMES, item_index


def check_field_name(given: object) -> str:
    if (name := custom.field_name(given)) in RESERVED_NAMES:
        raise ValidationError(f"“{name}” already means something in a query. Use another name.")
    return name


@transaction.atomic
def define_field(
    actor: Actor,
    project: Project,
    name: str,
    kind: str = CustomField.Kind.CHOICE,
    *,
    choices: Sequence[str] = (),
    is_facet: bool = False,
) -> CustomField:
    require(actor, project, Role.ADMIN)
    sql.take_turn("names")
    if kind not in CustomField.Kind.values:
        raise ValidationError(f"The kind must be one of: {', '.join(CustomField.Kind.values)}.")
    if project.custom_fields.count() >= limits.CUSTOM_FIELDS:
        raise ValidationError(custom.TOO_MANY)
    field = CustomField(project=project, kind=kind)
    return _save(field, _checked_name(field, name), choices, is_facet)


@transaction.atomic
def edit_field(
    actor: Actor, field: CustomField, name: str, *, choices: Sequence[str], is_facet: bool
) -> CustomField:
    """Items keep their values under a new name. A choice that an item has stays in the list."""
    require(actor, field.project, Role.ADMIN)
    sql.take_turn("names")
    field.refresh_from_db()
    old, new = field.name, _checked_name(field, name)
    values = (each[old] for each in items_with(field).values_list("fields", flat=True))
    used = {one for each in values for one in (each if isinstance(each, list) else [each])}
    spellings = Spellings(each for each in field.choices if each in used)
    if new != old:
        saved_searches.rename_field(field, new)
        _rename_values(field, new)
        field.former_names.append(old)
    return _save(field, new, [*map(spellings.of, choices), *spellings.stored], is_facet)


def _rename_values(field: CustomField, new: str) -> None:
    """In items, and in what undo and the next import compare those with."""

    def renamed(values: Values) -> Values:
        return {new if name == field.name else name: value for name, value in values.items()}

    for items in store.lock_all(items_with(field).values_list("pk", flat=True)):
        current = fields.read((item.pk for item in items), [FIELDS["fields"]])
        sql.update(Item, {pk: {"fields": renamed(row["fields"])} for pk, row in current.items()})
        item_index.touch(current, ["fields"])
    history = Change.objects.filter(item__project=field.project, field="fields")
    rows = history.values_list("pk", "old", "new")
    sql.update(
        Change, {pk: {"old": renamed(a or {}), "new": renamed(b or {})} for pk, a, b in rows}
    )
    imported = ImportedRow.objects.filter(project=field.project, values__fields__has_key=field.name)
    sql.update(
        ImportedRow,
        {
            pk: {"values": v | {"fields": renamed(v["fields"])}}
            for pk, v in imported.values_list("pk", "values")
        },
    )


@transaction.atomic
def delete_field(actor: Actor, field: CustomField) -> None:
    """Each item that loses a value has that in its history."""
    require(actor, field.project, Role.ADMIN)
    sql.take_turn("names")
    pks = list(items_with(field).values_list("pk", flat=True))
    apply_to_all(actor, pks, {"fields": {field.name: None}})
    field.delete()
    upkeep.fields_changed(item_index)


def items_with(field: CustomField) -> QuerySet[Item]:
    return field.project.items.filter(fields__has_key=field.name)


def _checked_name(field: CustomField, given: str) -> str:
    try:
        name = check_field_name(given)
        if field.project.custom_fields.exclude(pk=field.pk).filter(name=name).exists():
            raise ValidationError("This project already has a field with that name.")
    except ValidationError as error:
        raise ValidationError({"name": error}) from None
    return name


def _save(field: CustomField, name: str, choices: Sequence[str], is_facet: bool) -> CustomField:
    field.name = name
    lines = [checks.line(each, "choice") for each in choices] if field.has_choices else []
    field.choices = list(dict.fromkeys(map(Spellings().of, lines)))
    field.is_facet = is_facet and field.has_choices
    field.save()
    upkeep.fields_changed(item_index)
    return field

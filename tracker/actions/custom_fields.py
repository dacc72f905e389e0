"""Defining, renaming and deleting a project's custom fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from tracker import fields, limits, sql
from tracker.actions import store
from tracker.actions.bulk import apply_to_all
from tracker.fields import FIELDS, checks, custom
from tracker.fields.base import Values
from tracker.fields.custom import choice_uses, items_with
from tracker.fields.kinds import Spellings
from tracker.fields.names import map_names, names_in
from tracker.models import Change, CustomField, ImportedRow, Item, Project, Role
from tracker.notifications import matches
from tracker.permissions import Actor, require
from tracker.search_index import RESERVED_NAMES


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
    _name(field, name)
    return _save(field, _checked_choices(field, choices), is_facet)


@transaction.atomic
def edit_field(
    actor: Actor,
    field: CustomField,
    name: str,
    *,
    choices: Sequence[str],
    is_facet: bool,
    renames: Mapping[str, str] = {},
) -> CustomField:
    """Items keep their values under a new name.

    `renames` gives choices new names, and merges them where a name is taken. So does listing one in
    another case. Any other choice that an item has stays in the list.
    """
    require(actor, field.project, Role.ADMIN)
    sql.take_turn("names")
    field.refresh_from_db()
    if unknown := renames.keys() - {*field.choices}:
        raise ValidationError(f"“{min(unknown)}” is not one of this field’s choices.")
    named = dict(
        zip(renames, (checks.line(new, "choice") for new in renames.values()), strict=True)
    )
    spellings = Spellings(_checked_choices(field, (named.get(each, each) for each in choices)))
    present = {old: spellings.of(named.get(old, old)) for old in field.choices}
    if changed := {old: new for old, new in present.items() if new != old}:
        _rename_choices(field, changed)
    in_use, old = choice_uses(field), field.name
    _name(field, name)
    if field.name != old:
        _rename_values(field, old)
    kept = (each for each in present.values() if each in in_use)
    return _save(field, dict.fromkeys([*spellings.stored, *kept]), is_facet)


def _rename_choices(field: CustomField, names: Mapping[str, str]) -> None:
    def present(choice: str) -> str:
        return names.get(choice, choice)

    for target in {*names.values()} & {*field.choices}:
        having = items_with(field).values_list("pk", "fields")
        own = [pk for pk, values in having if target in names_in(values[field.name])]
        matches.count_as_known(own, [old for old in names if names[old] == target])
    _rewrite(items_with(field), lambda old: old | {field.name: map_names(present, old[field.name])})
    field.former_choices = {old: present(now) for old, now in field.former_choices.items()} | {
        **names
    }


def _rename_values(field: CustomField, old: str) -> None:
    """In items, and in what undo and the next import compare those with."""

    def renamed(values: Values) -> Values:
        return {field.name if name == old else name: value for name, value in values.items()}

    _rewrite(field.project.items.filter(fields__has_key=old), renamed)
    history = Change.objects.filter(item__project=field.project, field="fields")
    rows = history.values_list("pk", "old", "new")
    sql.update(
        Change, {pk: {"old": renamed(a or {}), "new": renamed(b or {})} for pk, a, b in rows}
    )
    imported = ImportedRow.objects.filter(project=field.project, values__fields__has_key=old)
    sql.update(
        ImportedRow,
        {
            pk: {"values": v | {"fields": renamed(v["fields"])}}
            for pk, v in imported.values_list("pk", "values")
        },
    )


def _rewrite(items: QuerySet[Item], change: Callable[[Values], Values]) -> None:
    """A new name is no edit of the items, so they get no history and keep their dates."""
    for some in store.lock_all(items.values_list("pk", flat=True)):
        current = fields.read((item.pk for item in some), [FIELDS["fields"]])
        rows = {
            pk: {"fields": new}
            for pk, row in current.items()
            if (new := change(row["fields"])) != row["fields"]
        }
        sql.update(Item, rows)


@transaction.atomic
def delete_field(actor: Actor, field: CustomField) -> None:
    """Each item that loses a value has that in its history."""
    require(actor, field.project, Role.ADMIN)
    sql.take_turn("names")
    pks = list(items_with(field).values_list("pk", flat=True))
    apply_to_all(actor, pks, {"fields": {field.name: None}})
    field.delete()


def _name(field: CustomField, title: str) -> None:
    try:
        field.name = check_field_name(title)
        if field.project.custom_fields.exclude(pk=field.pk).filter(name=field.name).exists():
            raise ValidationError("This project already has a field with that name.")
    except ValidationError as error:
        raise ValidationError({"name": error}) from None
    field.title = " ".join(title.split())


def _checked_choices(field: CustomField, choices: Iterable[str]) -> list[str]:
    lines = [checks.line(each, "choice") for each in choices] if field.has_choices else []
    return list(dict.fromkeys(map(Spellings().of, lines)))


def _save(field: CustomField, choices: Iterable[str], is_facet: bool) -> CustomField:
    field.choices = [*choices]
    field.is_facet = is_facet and field.has_choices
    field.save()
    return field

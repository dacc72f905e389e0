"""Renaming, merging and styling labels."""

from django.core.exceptions import ValidationError
from django.db import transaction

from tracker import permissions, sql
from tracker.actions.bulk import apply_to_all
from tracker.fields import checks
from tracker.fields.kinds import Spellings
from tracker.models import Label
from tracker.permissions import Actor


def namesake_of(label: Label, name: str) -> Label | None:
    """The label into which giving it this name would merge it."""
    others = Label.objects.exclude(pk=label.pk)
    names = Spellings(others.values_list("name", flat=True))
    return None if name == label.name else others.filter(name=names.of(name)).first()


@transaction.atomic
def edit_label(actor: Actor, label: Label, /, *, merge: bool = False, **given: str) -> Label:
    """Takes `name`, `colour` and `description`. Gives the label that its items now have."""
    sql.take_turn("names")
    permissions.require_label(actor, label)
    name = given["name"] = checks.line(given.get("name", label.name), "name")
    if other := namesake_of(label, name):
        # A label that only hidden items have does not exist for the actor, who just renames.
        if permissions.visible_labels(actor).contains(other):
            permissions.require_label(actor, other)
            if not merge:
                raise ValidationError({"name": f"There is already a label “{other}”."})
        pks = list(label.items.values_list("pk", flat=True))
        apply_to_all(actor, pks, {"add_labels": [other.name], "remove_labels": [label.name]})
        label.delete()
        return other
    for field, value in given.items():
        setattr(label, field, value)
    label.clean_fields()
    label.save(update_fields=given)
    return label

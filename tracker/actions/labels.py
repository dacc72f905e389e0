"""Renaming, merging and styling labels."""

from django.core.exceptions import ValidationError
from django.db import transaction

from tracker import permissions, sql
from tracker.actions import saved_searches
from tracker.actions.bulk import apply_to_all
from tracker.fields import checks
from tracker.fields.kinds import Spellings
from tracker.models import Label
from tracker.permissions import Actor


def namesake_of(actor: Actor, label: Label, name: str) -> Label | None:
    """The label that the actor knows of, and into which giving it this name would merge it."""
    others = permissions.visible_labels(actor).exclude(pk=label.pk)
    names = Spellings(others.values_list("name", flat=True))
    return None if name == label.name else others.filter(name=names.of(name)).first()


@transaction.atomic
def edit_label(actor: Actor, label: Label, /, *, merge: bool = False, **given: str) -> Label:
    """Takes `name`, `colour` and `description`. Gives the label that its items now have."""
    sql.take_turn("names")
    permissions.require_label(actor, label)
    name = given["name"] = checks.line(given.get("name", label.name), "name")
    if other := namesake_of(actor, label, name):
        permissions.require_label(actor, other)
        if not merge:
            raise ValidationError({"name": f"There is already a label “{other}”."})
    # A name is one label everywhere, so these items join a hidden one as an edit of each would.
    other = other or Label.objects.exclude(pk=label.pk).filter(name=name).first()
    if name != label.name:
        saved_searches.rename_label(label, other.name if other else name)
    if other:
        pks = list(label.items.values_list("pk", flat=True))
        apply_to_all(actor, pks, {"add_labels": [other.name], "remove_labels": [label.name]})
        label.delete()
        return other
    for field, value in given.items():
        setattr(label, field, value)
    label.clean_fields()
    label.save(update_fields=given)
    return label

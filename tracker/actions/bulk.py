"""Editing many items at once."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import transaction
from more_itertools import chunked

from tracker import fields, limits, notifications, permissions
from tracker.actions import comments, names, rules, store
from tracker.fields import INPUTS
from tracker.fields.base import Values
from tracker.models import BulkEdit, Item, Project, Role
from tracker.notifications import Event
from tracker.permissions import Actor, person


def bulk_edit(
    actor: Actor, pks: Collection[int], /, comment: object = None, **given: object
) -> BulkEdit:
    """Edits all of these items or none. Those deleted since they were chosen are passed over."""
    wish = fields.check(given)
    text = "" if comment in (None, "") else comments.check_comment(comment)
    if len(text) * len(pks) > limits.BULK_COMMENT_LENGTH:
        most = limits.BULK_COMMENT_LENGTH // len(pks)
        raise ValidationError({"comment": f"For so many items, keep it to {most:,} characters."})
    if not (wish or text):
        raise ValidationError("Choose something to change.")
    allowed = {*fields.PICKED, "fields"}
    if refused := [name for name in wish if INPUTS[name].name not in allowed]:
        raise ValidationError(f"Set {', '.join(refused)} on one item at a time.")
    check_bulk_size(len(pks))
    with transaction.atomic():
        if projects := writable_projects(actor, pks):
            wish = rules.choose(actor, projects, wish)
        homes = [wish["project"]] if "project" in wish else [each.pk for each in projects]
        before = names.of(homes, wish) if projects else set()
        edit = BulkEdit.objects.create(actor=person(actor), fields=wish, chosen=len(pks))
        edit.changed = apply_to_all(actor, pks, wish, edit, comment=text)
        edit.made = sorted(names.of(homes, wish) - before) if edit.changed else []
        edit.save(update_fields=["changed", "made"])
    return edit


def apply_to_all(
    actor: Actor,
    pks: Collection[int],
    wish: Values,
    edit: BulkEdit | None = None,
    code: Mapping[int, int] | None = None,
    comment: str = "",
) -> int:
    """Gives how many items changed. The caller has checked the wish and the actor's rights.

    `code` has, by item, the id of the commit or pull request that closes it.
    """
    events: dict[int, Event] = {}
    for items in store.lock_all(pks):
        plan = rules.plan(actor, dict.fromkeys(items, wish))
        stored = store.update(person(actor), plan, edit, in_bulk=len(pks) > 1)
        events |= {each.item_id: each for each in stored}
        if edit and comment:
            for said in comments.comment_on_all(actor, items, comment, edit):
                done = events.get(said.item_id, said)
                events[said.item_id] = replace(said, changes=done.changes, moment=done.moment)
    notifications.announce(person(actor), events.values(), code)
    return len(events)


def check_bulk_size(count: int) -> None:
    if count > limits.BULK_EDIT_ITEMS:
        raise ValidationError(
            f"That is {count:,} items; one bulk edit takes at most {limits.BULK_EDIT_ITEMS:,}."
        )


def writable_projects(actor: Actor, pks: Collection[int]) -> set[Project]:
    """The items' projects, or PermissionDenied unless the actor may write in them all."""
    projects = {
        project
        for some in chunked(pks, store.BATCH)
        for project in Project.objects.filter(
            pk__in=Item.objects.filter(pk__in=some).values("project")
        )
    }
    permissions.require_everywhere(actor, projects, Role.MEMBER)
    return projects

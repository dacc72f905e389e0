"""Stores items that come from elsewhere, with their own numbers, authors and dates.

The same rules hold as for any edit, but nobody is notified. Values have been through their fields'
checks, and every username has an account.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from django.db import transaction

from tracker import sql
from tracker.actions import mentions, rules, store
from tracker.fields.base import Values
from tracker.fields.relations import user_ids
from tracker.models import Comment, Happening, Item, Markup, Project, Role, Status
from tracker.permissions import Actor, require, require_everywhere

REREAD = ("description", "markup")


class LoadedComment(NamedTuple):
    author: str | None
    created: datetime
    body: str
    markup: str = Markup.MARKDOWN.value


@dataclass
class Reload:
    """What an item's source now says. Without `updated` among the values, a change is dated now."""

    item: Item
    values: Values = field(default_factory=dict)
    new_comments: Sequence[LoadedComment] = ()
    reworded_comments: Sequence[Comment] = ()
    """With their new `author`, `body` and `markup`."""


@transaction.atomic
def load_items(actor: Actor, project: Project, records: Sequence[Values]) -> list[int]:
    """Gives the new items' ids. A record has `created` and `updated`, and may have `number`,
    `comments` and any other field."""
    require(actor, project, Role.ADMIN)
    numbers = [record.get("number") or None for record in records]
    pks = store.insert(project, numbers, rules.plan_new(actor, project, records, restoring=True))
    _add_comments({pk: record.get("comments", ()) for pk, record in zip(pks, records, strict=True)})
    mentions.record(descriptions=pks, comments=Comment.objects.filter(item__in=pks), are_new=True)
    Happening.note_import(pks)
    return pks


@transaction.atomic
def link_items(actor: Actor, wishes: Mapping[int, Values], new: Collection[int]) -> rules.Plan:
    """Sets links, as ids, once all the items are here. The `new` ones get no history from it."""
    result = rules.Plan()
    Happening.note_import(wishes)
    for items in store.lock_all(wishes):
        require_everywhere(actor, {item.project for item in items}, Role.ADMIN)
        plan = rules.plan(actor, {item: wishes[item.pk] for item in items}, restoring=True)
        store.update(None, plan, dates={i.pk: i.updated for i in items}, unrecorded=new)
        result.differences += plan.differences
        result.passed_over += plan.passed_over
    return result


def reload_items(actor: Actor, reloads: Sequence[Reload], *, dry_run: bool = False) -> rules.Plan:
    """Gives what changed, or would. The caller locked the items before it decided what to ask for.

    History names no actor, which is how the next import tells these changes from people's edits.
    """
    require_everywhere(actor, {each.item.project for each in reloads}, Role.ADMIN)
    plan = rules.plan(actor, {each.item: each.values for each in reloads}, restoring=True)
    if dry_run:
        return plan
    with transaction.atomic():
        Happening.note_import([each.item.pk for each in reloads])
        store.update(
            None,
            plan,
            dates={
                each.item.pk: each.values["updated"] for each in reloads if "updated" in each.values
            },
        )
        commented = {each.item.pk: each.new_comments for each in reloads if each.new_comments}
        _add_comments(commented)
        reworded = [comment for each in reloads for comment in each.reworded_comments]
        Comment.objects.bulk_update(reworded, ["author", "body", "markup"])
        changed = {*commented, *(comment.item_id for comment in reworded)}
        mentions.record(
            descriptions={each.item.pk for each in plan.differences if each.field in REREAD},
            comments=Comment.objects.filter(item__in=changed),
        )
    return plan


@transaction.atomic
def fill_labels(actor: Actor, key: str, looks: Mapping[str, Mapping[str, str]]) -> tuple[int, int]:
    """Gives a project's labels the colours and descriptions that they lack.

    Counts the labels that gained something, and those that stay unlike their `looks`.
    """
    require(actor, project := Project.objects.get(key=key), Role.ADMIN)
    looks = {name.strip().casefold(): look for name, look in looks.items()}
    filled = kept = 0
    for label in project.labels.all():
        look = {name: new for name, new in looks.get(label.name.casefold(), {}).items() if new}
        gained = [name for name in look if not getattr(label, name)]
        for name in gained:
            setattr(label, name, look[name])
        if gained:
            label.save(update_fields=gained)
            filled += 1
        kept += any(getattr(label, name) != new for name, new in look.items())
    return filled, kept


@transaction.atomic
def fill_milestones(
    actor: Actor, key: str, plans: Mapping[str, tuple[date | None, bool]]
) -> tuple[int, int]:
    """The same for due dates, and for closing the milestones that have no open item."""
    require(actor, project := Project.objects.get(key=key), Role.ADMIN)
    plans = {name.casefold(): plan for name, plan in plans.items()}
    busy = {*project.items.exclude(status=Status.CLOSED).values_list("milestone", flat=True)}
    filled = kept = 0
    for milestone in project.milestones.all():
        due, is_closed = plans.get(milestone.name.casefold(), (None, False))
        was = milestone.due, milestone.is_closed
        milestone.due = milestone.due or due
        milestone.is_closed |= is_closed and milestone.pk not in busy
        if was != (milestone.due, milestone.is_closed):
            milestone.save(update_fields=["due", "is_closed"])
            filled += 1
        kept += due not in (None, milestone.due) or is_closed > milestone.is_closed
    return filled, kept


def _add_comments(by_item: dict[int, Sequence[LoadedComment]]) -> None:
    authors = user_ids(comment.author for some in by_item.values() for comment in some)
    rows = [
        {
            "item_id": pk,
            "author_id": authors.get(author),
            "created": created,
            "body": body,
            "markup": markup,
        }
        for pk, some in by_item.items()
        for author, created, body, markup in some
    ]
    sql.insert(Comment, rows)

"""Creating and editing one item."""

from collections.abc import Collection
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from tracker import fields, notifications
from tracker.actions import attachments, conflicts, crashes, mentions, reporting, rules, store
from tracker.fields import FIELDS, TEXTS
from tracker.markdown.jira import as_markdown
from tracker.markdown.mentions import people
from tracker.models import Item, Markup, Project, Role
from tracker.notifications import Event
from tracker.permissions import Actor, person, require


def create_item(actor: Actor, project: Project, /, **given: object) -> Item:
    """With a `fingerprint` that the project has, it gives that item, counted once more."""
    require(actor, project, Role.REPORTER)
    checked = fields.check({"title": "", **given})
    reporting.require_may_give(actor, project, checked)
    wish = rules.choose(actor, [project], checked)
    if wish.get("parent") and "milestone" not in wish:
        wish["milestone"] = inherited_milestone(project, wish["parent"], wish.get("confidential"))
    reporter, now = person(actor), timezone.now()
    wish |= {"reporter": reporter and reporter.username, "created": now, "updated": now}
    with transaction.atomic():
        if fingerprint := wish.get("fingerprint"):
            if known := crashes.count_again(actor, project, fingerprint):
                return known
            wish["occurrences"] = 1
        reporting.spend(actor, project, "items")
        [record] = rules.plan_new(actor, project, [wish])
        item = store.create(project, record)
        attachments.claim(actor, item, item.description)
        mentions.record(descriptions=[item.pk], are_new=True)
        if item.duplicate_of_id:
            notifications.bring_watchers([item.pk])
        event = Event(item.pk, is_new=True, mentions=people(item.description))
        notifications.announce(reporter, [event])
    return item


def inherited_milestone(project: Project, parent: int, is_confidential: object) -> str | None:
    """The name of the parent's milestone, if the parent is in this project.

    An ordinary item takes none from a confidential parent, since it could reveal the name.
    """
    parents = project.items.filter(pk=parent, confidential__in=(False, bool(is_confidential)))
    return parents.values_list("milestone__name", flat=True).first()


def edit_item(actor: Actor, item: Item, seen: Collection[str] = (), /, **given: object) -> Item:
    """Changes only the fields given, and brings `item` up to date.

    `add_labels` and `remove_labels` leave other labels alone. `seen` has the versions of the
    texts as the actor saw them: Conflict is raised rather than save over any other version.
    """
    require(actor, item.project, Role.MEMBER)
    checked = fields.check(given)
    with transaction.atomic():
        locked = store.lock(item)
        if locked.project_id != item.project_id:
            require(actor, locked.project, Role.MEMBER)
        named = [FIELDS[name] for name in {*checked, "markup"} & FIELDS.keys()]
        now = fields.read_as(actor, [item.pk], named)[item.pk]
        # A value that is sent back as it is needs no permission: its owner may have left since.
        wish = rules.choose(actor, [locked.project], rules.changed(checked, now))
        mentioned: set[str] = set()
        if "description" in wish:
            now["description"] = as_markdown(now["description"], now["markup"])
            wish["markup"] = Markup.MARKDOWN.value
            mentioned = people(wish["description"]) - people(now["description"])
            attachments.claim(actor, item, wish["description"])
        conflicts.require_seen({name: now[name] for name in TEXTS if name in wish}, seen)
        events = store.update(person(actor), rules.plan(actor, {locked: wish}), in_bulk=False)
        if any(each.field == "description" for event in events for each in event.changes):
            change = locked.changes.filter(field="description").only("pk").latest("pk")
            mentions.record(descriptions=[item.pk], change=change)
        notifications.announce(
            person(actor), [replace(each, mentions=mentioned) for each in events]
        )
        item.refresh_from_db(from_queryset=Item.objects.select_related("project"))
    return item

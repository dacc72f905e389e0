"""Stores the demo, and takes it away again."""

from datetime import datetime, timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from search import upkeep
from tracker.demo.drafts import PEOPLE, RELEASES, Draft, days_until, write_drafts
from tracker.models import Comment, Item, Label, Milestone, Project, User
from tracker.search_index import item_index

KEY = "DEMO"
JEFFS_ID = 5


def create_demo() -> Project | None:
    """Make and index the demo project, unless its key is taken. Not for use in a transaction."""
    if Project.objects.filter(key=KEY).exists():
        return None
    drafts = write_drafts()
    with upkeep.bulk(item_index, expected=len(drafts)):
        return _store(drafts)


@transaction.atomic(durable=True)
def _store(drafts: list[Draft]) -> Project:
    project = Project.objects.create(
        key=KEY,
        name="Pedalpost, a fictional delivery service",
        is_public=True,
        is_demo=True,
        last_number=len(drafts),
    )
    now = timezone.now().replace(microsecond=0)
    people = _create_people()
    items = _create_items(project, drafts, people, now)
    _attach_labels(items, drafts)
    Comment.objects.bulk_create(
        Comment(item=items[draft.title], author=people[name], created=_ago(now, days), body=body)
        for draft in drafts
        for name, days, body in draft.comments
    )
    return project


@transaction.atomic
def remove_demo() -> None:
    """Delete the demo project, with those of its people and labels that nothing else uses."""
    labels = list(
        Label.objects.filter(items__project__is_demo=True).values_list("pk", flat=True).distinct()
    )
    Project.objects.filter(is_demo=True).delete()
    Label.objects.filter(pk__in=labels, items=None).delete()
    _unused(User.objects.filter(is_demo=True)).delete()
    # An import that names a `jeff` of its own has made that account a real person's.
    User.objects.filter(is_demo=True).update(is_demo=False)


def _unused(people: QuerySet[User]) -> QuerySet[User]:
    for relation in User._meta.related_objects:
        rows = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
        people = people.exclude(Exists(rows))
    return people.exclude(pk__in=User.objects.able_to_sign_in()).filter(last_login=None)


def _create_people() -> dict[str, User]:
    names = list(PEOPLE)
    # On a first run this makes `updater:5` and `updater:jeff` the same search.
    names.insert(max(0, JEFFS_ID - 1 - User.objects.count()), "jeff")
    taken = {name.lower() for name in User.objects.values_list("username", flat=True)}
    people = {}
    for name in names:
        username = name
        while username in taken:  # Made-up work must not be credited to a real person.
            username += ".demo"
        people[name] = User(username=username, password=make_password(None), is_demo=True)
    User.objects.bulk_create(people.values())
    return people


def _create_items(
    project: Project, drafts: list[Draft], people: dict[str, User], now: datetime
) -> dict[str, Item]:
    milestones = {
        name: Milestone(project=project, name=name, due=_ago(now, -days_until(name)).date())
        for name in RELEASES
    }
    Milestone.objects.bulk_create(milestones.values())
    items = {
        draft.title: Item(
            project=project,
            number=number,
            title=draft.title,
            description=draft.description,
            type=draft.type,
            status=draft.status,
            priority=draft.priority,
            estimate=draft.estimate,
            reporter=people[draft.reporter],
            owner=people[draft.owner] if draft.owner else None,
            milestone=milestones[draft.milestone] if draft.milestone else None,
            created=_ago(now, draft.days),
            updated=_ago(now, min([draft.days, *(days for _, days, _ in draft.comments)])),
        )
        for number, draft in enumerate(drafts, start=1)
    }
    Item.objects.bulk_create(items.values())
    for draft in drafts:
        if draft.duplicate_of:
            duplicate = Item.objects.filter(pk=items[draft.title].pk)
            duplicate.update(duplicate_of=items[draft.duplicate_of])
    return items


def _attach_labels(items: dict[str, Item], drafts: list[Draft]) -> None:
    names = sorted({name for draft in drafts for name in draft.labels})
    Label.objects.bulk_create((Label(name=name) for name in names), ignore_conflicts=True)
    labels = Label.objects.in_bulk(names, field_name="name")
    Item.labels.through.objects.bulk_create(
        Item.labels.through(item=items[draft.title], label=labels[name])
        for draft in drafts
        for name in draft.labels
    )


def _ago(now: datetime, days: float) -> datetime:
    return now - timedelta(seconds=round(days * 24 * 60 * 60))

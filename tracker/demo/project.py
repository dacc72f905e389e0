"""Stores the demo, and takes it away again."""

from datetime import datetime, timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from search import upkeep
from tracker import actions
from tracker.demo import planning
from tracker.demo.drafts import PEOPLE, RELEASES, REPORTER, Draft, days_until, write_drafts
from tracker.fields.base import Values
from tracker.models import CustomField, Milestone, Project, Role, User
from tracker.search_index import item_index

KEY = "DEMO"
JEFFS_ID = 5


def create_demo() -> Project | None:
    """Make and index the demo project, unless its key is taken. Not for use in a transaction."""
    if Project.objects.filter(key=KEY).exists():
        return None
    drafts = write_drafts()
    planning.plan(drafts)
    with upkeep.bulk(item_index, expected=len(drafts)):
        return _store(drafts)


@transaction.atomic(durable=True)
def _store(drafts: list[Draft]) -> Project:
    project = Project.objects.create(
        key=KEY,
        name="Pedalpost, a fictional delivery service",
        is_public=True,
        is_demo=True,
        templates={"bug": planning.BUG_TEMPLATE},
    )
    actions.define_field(None, project, "customer", CustomField.Kind.CHOICES, is_facet=True)
    actions.define_field(None, project, "affected_users", CustomField.Kind.NUMBER)
    for name, (colour, description) in planning.LABELS.items():
        project.labels.create(name=name, colour=colour, description=description)
    now = timezone.now().replace(microsecond=0)
    people = _create_people()
    Milestone.objects.bulk_create(
        Milestone(
            project=project,
            name=name,
            due=_ago(now, -days_until(name)).date(),
            is_closed=days_until(name) < 0,
        )
        for name in RELEASES
    )
    for name, age in planning.SPRINTS.items():
        start, due = (_ago(now, days).date() for days in (age, age + 1 - planning.SPRINT_DAYS))
        project.milestones.create(name=name, start=start, due=due)
    project.memberships.create(user=User.objects.get(username=people[REPORTER]), role=Role.REPORTER)
    pks = actions.load_items(None, project, [_record(draft, people, now) for draft in drafts])
    by_title = {draft.title: pk for draft, pk in zip(drafts, pks, strict=True)}
    links = {
        pk: {
            name: by_title[title]
            for name in ("duplicate_of", "parent")
            if (title := getattr(draft, name))
        }
        | {
            name: [*map(by_title.get, titles)]
            for name in ("blocks", "related")
            if (titles := getattr(draft, name))
        }
        for draft, pk in zip(drafts, pks, strict=True)
    }
    actions.link_items(None, {pk: wish for pk, wish in links.items() if wish}, new={*pks})
    return project


@transaction.atomic
def remove_demo() -> None:
    """Delete the demo project, with those of its people whom nothing else names."""
    for project in Project.objects.filter(is_demo=True):
        actions.delete_project(None, project)
    _unused(User.objects.filter(is_demo=True)).delete()
    # An import that names a `jeff` of its own has made that account a real person's.
    User.objects.filter(is_demo=True).update(is_demo=False)


def _unused(people: QuerySet[User]) -> QuerySet[User]:
    for relation in User._meta.related_objects:
        rows = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
        people = people.exclude(Exists(rows))
    return people.exclude(pk__in=User.objects.able_to_sign_in()).filter(last_login=None)


def _create_people() -> dict[str, str]:
    """The username that each made-up person gets."""
    names = [*PEOPLE, REPORTER]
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
    return {name: person.username for name, person in people.items()}


def _record(draft: Draft, people: dict[str, str], now: datetime) -> Values:
    return {
        **{
            name: getattr(draft, name) or None
            for name in ("type", "status", "priority", "milestone", "estimate", "resolution")
        },
        "fingerprint": draft.fingerprint,
        "occurrences": draft.occurrences,
        "title": draft.title,
        "description": draft.description,
        "labels": sorted({*draft.labels}),
        "reporter": people[draft.reporter],
        "owner": people[draft.owner] if draft.owner else None,
        "closer": draft.closer and people[draft.closer],
        "closed": None if draft.closed is None else _ago(now, draft.closed),
        "due": None if draft.due is None else _ago(now, draft.due).date().isoformat(),
        "fields": draft.fields,
        "created": _ago(now, draft.days),
        "updated": _ago(now, min([draft.days, *(days for _, days, _ in draft.comments)])),
        "comments": [
            actions.LoadedComment(people[name], _ago(now, days), body)
            for name, days, body in draft.comments
        ],
    }


def _ago(now: datetime, days: float) -> datetime:
    return now - timedelta(seconds=round(days * 24 * 60 * 60))

"""Adds what few trackers have: a very long thread, very many projects and many custom fields."""

from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from django.db import transaction
from django.utils import timezone

from tracker import actions
from tracker.actions import LoadedComment
from tracker.fields.base import Values
from tracker.models import Comment, CustomField, Item, Membership, Milestone, Project, Role, User

COMMENTS = 3_000
PROJECTS = 1_500
CUSTOM_FIELDS = 50
ITEMS_WITH_FIELDS = 500
CHOICES = [f"choice {number}" for number in range(20)]


def long_thread(like: Item) -> Item:
    """Its comments are the corpus's first."""
    said = Comment.objects.order_by("pk")[:COMMENTS]
    rows = said.values_list("author__username", "created", "body", "markup")
    comments = [LoadedComment(*row) for row in islice(cycle(rows), COMMENTS)]
    [pk] = actions.load_items(None, like.project, [_record(like) | {"comments": comments}])
    return Item.objects.select_related("project").get(pk=pk)


@transaction.atomic
def many_projects(member: User, like: Sequence[Item]) -> None:
    """Each has an item and a milestone, and every tenth is public."""
    projects = Project.objects.bulk_create(
        Project(key=f"TEAM{n}", name=f"Team {n}", is_public=n % 10 == 0, last_number=1)
        for n in range(PROJECTS)
    )
    milestones = Milestone.objects.bulk_create(Milestone(project=p, name="1.0") for p in projects)
    Item.objects.bulk_create(
        Item(project=each.project, number=1, milestone=each, **_record(item))
        for each, item in zip(milestones, cycle(like))
    )
    Membership.objects.bulk_create(
        Membership(user=member, project=project, role=Role.ADMIN)
        for project in Project.objects.all()
    )


@transaction.atomic
def many_fields(member: User, like: Sequence[Item], random: Random) -> list[Item]:
    """A project whose items have a value in every field. Five fields are in the sidebar."""
    project = Project.objects.create(key="FIELDS", name="Many fields")
    Membership.objects.create(user=member, project=project)
    makers = {
        CustomField.Kind.CHOICE: lambda: random.choice(CHOICES),
        CustomField.Kind.CHOICES: lambda: sorted(random.sample(CHOICES, 2)),
        CustomField.Kind.NUMBER: lambda: random.randrange(1000),
        CustomField.Kind.DATE: lambda: f"2030-01-{random.randint(10, 31)}",
    }
    kinds = {f"{kind}_{place}": kind for place, kind in zip(range(CUSTOM_FIELDS), cycle(makers))}
    for place, (name, kind) in enumerate(kinds.items()):
        actions.define_field(None, project, name, kind, is_facet=place < 9)
    records = [
        _record(item) | {"fields": {name: makers[kind]() for name, kind in kinds.items()}}
        for item in like[:ITEMS_WITH_FIELDS]
    ]
    actions.load_items(None, project, records)
    return list(project.items.all())


def _record(like: Item) -> Values:
    now = timezone.now()
    texts = {name: getattr(like, name) for name in ("title", "description", "markup")}
    return texts | {"created": now, "updated": now}

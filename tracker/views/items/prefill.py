"""What a new item takes from the query in view."""

from collections import defaultdict
from contextlib import suppress

from django.db.models import Q
from more_itertools import map_reduce

from search import QueryError, Unavailable
from search.query.tree import Is
from search.searcher import Searcher
from tracker import fields, permissions
from tracker.actions.items import inherited_milestone
from tracker.fields import FIELDS
from tracker.fields.base import Field
from tracker.fields.names import CURRENT, ProjectNames, current_sprints
from tracker.fields.relations import usernames
from tracker.models import Item, Label, Milestone, Project, Role, User
from tracker.search_index import local_searcher

TAKEN = ("type", "priority", "owner", "labels", "milestone", "parent", "confidential")


def from_query(user: User, text: str) -> dict[str, str]:
    """The form's values, from each filter that asks for one value and holds for every match."""
    searcher = local_searcher(user)
    try:
        clauses = searcher.parse(f"{text} ").clauses
    except QueryError:
        return {}
    asked = [each for each in clauses if isinstance(each, Is) and each.value and not each.prefix]
    if not asked or not (project := _project(user, searcher, text, asked)):
        return {}
    found = {"project": project.key}
    for field in (*(FIELDS[name] for name in TAKEN), *fields.custom_in([project]).values()):
        typed = (str(each.value) for each in asked if each.field == field.filter)
        if values := [name for each in typed if (name := _meant(user, project, field, each))]:
            found[field.name] = "\n".join(values) if field.takes_several else values[0]
    for parent in permissions.visible_items(user).with_keys([found.get("parent", "")]):
        found |= {"confidential": "true"} if parent.confidential else {}
        found.setdefault("milestone", inherited_milestone(project, parent.pk, True) or "")
    return found


def _project(user: User, searcher: Searcher, text: str, asked: list[Is]) -> Project | None:
    own = permissions.projects_with_role(user, Role.REPORTER).in_bulk(field_name="key")
    keys = _likely_projects(user, searcher, text, asked) or [usual_project(user) or "", *own]
    return next((own[key] for key in keys if key in own), None)


def _likely_projects(user: User, searcher: Searcher, text: str, asked: list[Is]) -> list[str]:
    """Those that the query names or has most matches in, or else those that have its names.

    In any other, the new item would make a copy of a name that may be private.
    """
    values = defaultdict(
        list, map_reduce(asked, lambda each: each.field, lambda each: str(each.value))
    )
    if values["project"]:
        return [key.upper() for key in values["project"]]
    with suppress(QueryError, Unavailable):
        [counts] = searcher.count_by(f"{text} ", ["project"])
        if counts:
            return sorted(counts, key=counts.__getitem__, reverse=True)
    seen = Q(project__in=permissions.projects_with_role(user, Role.VIEWER))
    homes: list[Item | Milestone | Label] = [
        *permissions.visible_items(user).with_keys(values["parent"]),
        *(each for name in values["milestone"] for each in Milestone.called(name, seen)),
        *(each for name in values["label"] for each in Label.called(name, seen)),
    ]
    sprints = current_sprints(user) if CURRENT in map(str.casefold, values["milestone"]) else ()
    return [*(str(each.project) for each in homes), *(key for key, _ in sprints)]


def usual_project(user: User) -> str | None:
    return user.reported.order_by("-pk").values_list("project__key", flat=True).first()


def _meant(user: User, project: Project, field: Field, typed: str) -> str | None:
    if not permissions.may(user, project, Role.MEMBER):
        return typed if field.name in ("type", "confidential") else None
    if field.kind == "person":
        people = permissions.possible_owners(user, [project]).values_list("username", flat=True)
        named = (people.filter(username__iexact=name).first() for name in usernames(typed, user))
        return next(filter(None, named), None)
    if field.kind == "milestone" and typed.casefold() == CURRENT:
        return next((name for key, name in current_sprints(user) if key == project.key), None)
    return field.renamed([(project.pk, typed)])[0] if isinstance(field, ProjectNames) else typed

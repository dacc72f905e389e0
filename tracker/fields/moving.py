"""An item's project, as a field. Changing it moves the item, with all that it has."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from tracker import permissions
from tracker.fields import custom
from tracker.fields.base import InProjects, Proposal
from tracker.fields.relations import Relation
from tracker.models import Item, Project, Role
from tracker.permissions import Actor

NO_ROLE = "You need the member role in the project that an item moves to."


class ItemProject(Relation):
    """An edit gives the project's key. As with links, its value is an id."""

    kind, annotation, hint = "project", str, "Find a project"

    def check(self, value: object) -> str:
        return self.check_filled(value).upper()

    def choose(self, actor: Actor, projects: Collection[Project], value: str) -> int:
        for project in permissions.visible_projects(actor).filter(key=value):
            permissions.require(actor, project, Role.MEMBER)
            return project.pk
        raise ValidationError(f"There is no project {value}.")

    def objections(self, actor: Actor, proposals: Sequence[Proposal]) -> Iterator[str]:
        moves = [each for each in proposals if each.pk]
        writable = permissions.projects_with_role(actor, Role.MEMBER).values_list("pk", flat=True)
        allowed = {*writable} if moves else set()
        defined = custom.definitions(each.new for each in moves)
        items = Item.objects.filter(pk__in=[each.pk or 0 for each in moves])
        values = dict(items.values_list("pk", "fields"))
        for pk, _, _, new in proposals:
            if pk and new not in allowed:
                yield NO_ROLE
                continue
            misfits = (
                custom.misfit(defined[new][name], value)
                for name, value in values.get(pk or 0, {}).items()
                if name in defined[new]
            )
            yield " ".join(f"In that project: {each}" for each in misfits if each)

    def still_stored(self, values: InProjects) -> list[int | None]:
        stored = Project.objects.in_bulk({pk for _, pk in values})
        return [pk if pk in stored else None for _, pk in values]

    def shown_to(self, actor: Actor, values: Sequence[Any]) -> list[str | None]:
        keys = dict(permissions.visible_projects(actor).values_list("pk", "key"))
        return [keys.get(pk) for pk in values]

"""An item's project, as a field. Changing it moves the item, with all that it has."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from tracker import limits, permissions
from tracker.fields import custom
from tracker.fields.base import InProjects, Proposal
from tracker.fields.relations import Relation
from tracker.models import Item, Project, Role
from tracker.permissions import Actor

NO_ROLE = "You need the member role in the project that an item moves to."


class _Destination:
    """A project that items are to move to, with the fields that it will then have."""

    def __init__(self, actor: Actor, project: Project) -> None:
        self.project = project
        crashes = permissions.visible_items(actor).filter(project=project, fingerprint__gt="")
        numbers = crashes.values_list("fingerprint", "number")
        self.crashes = {fingerprint: f"{project.key}-{number}" for fingerprint, number in numbers}
        self.fields = {each.name: each for each in project.custom_fields.all()}
        self.field_names = {*self.fields}

    def objection(self, item: Item) -> str:
        key = self.project.key
        if item.fingerprint in self.crashes:
            return f"{self.crashes[item.fingerprint]} has the same fingerprint."
        self.crashes |= {item.fingerprint: item.key} if item.fingerprint else {}
        for name in sorted(item.fields.keys() & self.fields):
            field, value = self.fields[name], item.fields[name]
            # A number that became a choice could not move back.
            if custom.misfit(field, value) or (
                field.has_choices and isinstance(value, int | float)
            ):
                return f"In {key}, {name} is of another kind ({field.get_kind_display().lower()})."
        new = sorted(item.fields.keys() - self.fields)
        if new and item.confidential and self.project.is_public and not item.project.is_public:
            return (
                f"Moving this confidential item would make “{new[0]}” public, as the name of a"
                f" field. Take it off the item, or add it to {key} first."
            )
        self.field_names |= item.fields.keys()
        if len(self.field_names) > limits.CUSTOM_FIELDS:
            return custom.TOO_MANY
        return ""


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
        moves = {each.pk: each.new for each in proposals if each.pk}
        allowed = permissions.projects_with_role(actor, Role.MEMBER).in_bulk({*moves.values()})
        destinations = {pk: _Destination(actor, project) for pk, project in allowed.items()}
        items = Item.objects.select_related("project").defer("description").in_bulk(moves)
        for pk, _, _, new in proposals:
            if pk is None:
                yield ""
            else:
                yield destinations[new].objection(items[pk]) if new in destinations else NO_ROLE

    def still_stored(self, values: InProjects) -> list[int | None]:
        stored = Project.objects.in_bulk({pk for _, pk in values})
        return [pk if pk in stored else None for _, pk in values]

    def shown_to(self, actor: Actor, values: Sequence[Any]) -> list[str | None]:
        keys = dict(permissions.visible_projects(actor).values_list("pk", "key"))
        return [keys.get(pk) for pk in values]

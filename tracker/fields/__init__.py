"""Every field of an item, declared once.

Its check, form, picker, bulk edit, history, API schema, item format, CSV column, filter, facet and
order all follow from its line in `FIELDS`.
"""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError

from tracker import permissions, sql
from tracker.fields.base import Field, Values
from tracker.fields.kinds import Choice, Flag, LongText, Moment, NamedTexts, Number, Title
from tracker.fields.relations import ItemLink, Labels, Person, ProjectMilestone
from tracker.models import Markup, Priority, Status, Type

_BY_AGE = ("oldest first", "newest first")

FIELDS: dict[str, Field] = {
    field.name: field
    for field in (
        Choice(
            "status",
            Status,
            icon="own",
            key="s",
            in_rows=True,
            facet=True,
            aliases=("state",),
            orders=("new first", "closed first"),
            sentences={"to closed": "closed this"},
            outcomes={"to closed": "closed"},
        ),
        Choice("type", Type, icon="own", in_rows=True, facet=True, aliases=("type_name",)),
        Choice(
            "priority",
            Priority,
            descending=True,
            icon="own",
            key="p",
            in_rows=True,
            facet=True,
            orders=("lowest first", "critical first"),
        ),
        Person(
            "owner",
            help="A username.",
            icon="user",
            nothing="No one",
            prompt="Assign",
            key="a",
            in_rows=True,
            facet=True,
            aliases=("assignee",),
            sentences={
                "set": "assigned this to {new}",
                "changed": "assigned this to {new}",
                "removed": "unassigned {old}",
            },
        ),
        Person("reporter", editable=False, has_history=False, aliases=("author",)),
        Labels(
            "labels",
            help="Names. In an edit, labels replaces them all; add_ and remove_ spare the rest.",
            icon="label",
            prompt="Add or remove labels",
            key="l",
            in_rows=True,
            filter="label",
            facet=True,
            aliases=("tag",),
        ),
        ProjectMilestone(
            "milestone",
            help="A name. In an edit, a new one makes a milestone.",
            icon="milestones",
            key="m",
            facet=True,
        ),
        Number(
            "estimate",
            usual=(0.5, 1, 2, 3, 5, 8, 13),
            icon="clock",
            in_rows=True,
            orders=("smallest first", "largest first"),
        ),
        Moment("created", in_rows=True, orders=_BY_AGE),
        Moment("updated", in_rows=True, orders=_BY_AGE),
        Title(
            "title",
            in_rows=True,
            sentences={"changed": "changed the title from <s>{old}</s> to {new}"},
        ),
        NamedTexts(
            "original",
            help="Imported values with no equivalent here.",
            icon="upload",
            editable=False,
            sparse=True,
        ),
        LongText("description", help="Markdown."),
        Choice("markup", Markup, editable=False, has_history=False, exported=False, searched=False),
        Flag(
            "confidential",
            help="Only the project's members see it, even in a public project.",
            icon="lock",
            prompt="Show this to members only?",
            outcomes={"to true": "now confidential", "to false": "no longer confidential"},
            sparse=True,
            in_rows=True,
            sentences={
                "to true": "made this confidential",
                "to false": "removed the confidential mark",
            },
        ),
        ItemLink(
            "duplicate_of",
            help="A key. Closes the item.",
            icon="copy",
            prompt="Close as a duplicate",
            outcomes={"set": "closed as a duplicate of {new}"},
            key="d",
            in_rows=True,
            exported=False,
            sentences={
                "set": "marked this as a duplicate {new}",
                "changed": "marked this as a duplicate {new}",
                "removed": "removed the duplicate mark",
            },
        ),
    )
}

INPUTS = {name: field for field in FIELDS.values() if field.editable for name in field.inputs}
"""What an edit may give."""
TEXTS = {name: field for name, field in FIELDS.items() if field.kind == "text"}
PICKED = {name: field for name, field in FIELDS.items() if field.editable and name not in TEXTS}
"""The fields that have a picker."""
DETAILS = {name: field for name, field in PICKED.items() if field.kind != "item"}
"""Those that stand beside an item's texts, on its page and in forms."""


def check(given: Mapping[str, object]) -> Values:
    """An edit as it will be kept. The ValidationError lists every fault, by field."""
    checked, errors = {}, {}
    for name, value in given.items():
        try:
            if name not in INPUTS:
                raise ValidationError(f"{name!a} cannot be set. Use: {', '.join(INPUTS)}.")
            checked[name] = INPUTS[name].check(value)
        except ValidationError as error:
            errors[name] = error
    if errors:
        raise ValidationError(errors)
    return checked


def read(
    pks: Iterable[int], fields: Iterable[Field], actor: permissions.Actor = None
) -> dict[int, Values]:
    """The key and these fields of each item that exists and that the actor sees, in order.

    It makes one query, and one more for each field that is no column.
    """
    pks, fields = list(pks), list(fields)
    columns = [field for field in fields if field.column]
    rows = sql.item_columns(permissions.reader(actor), pks, tuple(each.path for each in columns))
    found: dict[int, Values] = {}
    for pk, project, number, *stored in rows:
        found[pk] = values = {"key": f"{project}-{number}"}
        for field, each in zip(columns, stored, strict=True):
            values[field.name] = field.from_column(each)
    for field in fields:
        for pk, value in () if field.column else field.read(list(found)).items():
            found[pk][field.name] = value
    return {pk: found[pk] for pk in pks if pk in found}

"""Every field of an item, declared once.

Its check, form, picker, bulk edit, history, API schema, item format, CSV column, filter, facet and
order all follow from its line in `FIELDS`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError

from tracker import permissions, sql
from tracker.fields import custom
from tracker.fields.base import Field, Values
from tracker.fields.crashes import Count, Fingerprint
from tracker.fields.kinds import Choice, Day, Flag, LongText, Moment, NamedTexts, Number, Title
from tracker.fields.links import ItemLink, ItemLinks
from tracker.fields.moving import ItemProject
from tracker.fields.names import Labels, ProjectMilestone
from tracker.fields.relations import Person
from tracker.models import CustomField, Item, Markup, Priority, Project, Resolution, Status, Type

_BY_AGE = ("oldest first", "newest first")
_BY_NAME = ("A to Z", "Z to A")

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
        Choice(
            "type",
            Type,
            icon="own",
            in_rows=True,
            facet=True,
            aliases=("type_name",),
            orders=("bugs first", "features first"),
        ),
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
            orders=_BY_NAME,
            sentences={
                "set": "assigned this to {new}",
                "changed": "assigned this to {new}",
                "removed": "unassigned {old}",
            },
        ),
        Person("reporter", editable=False, has_history=False, aliases=("author",), orders=_BY_NAME),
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
            orders=_BY_NAME,
        ),
        ItemProject(
            "project",
            help="A project's key. Moves the item, whose old key keeps answering.",
            icon="projects",
            prompt="Move to project",
            key="M",
            is_needed=True,
            exported=False,
            searched=False,
            facet=True,
            orders=_BY_NAME,
            outcomes={"set": "moved to {new}"},
            sentences={
                "set": "moved this to {new}",
                "changed": "moved this from {old} to {new}",
                "removed": "moved this out of {old}",
            },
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
            help="Only the project's team and its reporter see it, even in a public project.",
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
            sparse=True,
            searched=False,
            backwards="duplicates",
            to_itself="An item cannot be a duplicate of itself.",
            in_a_circle="That item is already a duplicate of this one.",
            sentences={
                "set": "marked this as a duplicate of {new}",
                "changed": "marked this as a duplicate of {new}",
                "removed": "removed the duplicate mark",
            },
        ),
        Choice(
            "resolution",
            Resolution,
            help="Setting it closes the item. Closing sets it to done, unless you give another.",
            icon="own",
            prompt="Close as",
            key="R",
            is_needed=True,
            sparse=True,
            in_rows=True,
            facet=True,
            orders=("done first", "invalid first"),
            outcomes={"set": "closed as {new}"},
        ),
        Moment("closed", sparse=True, has_history=True, in_rows=True, orders=_BY_AGE),
        Person("closer", editable=False, sparse=True, orders=_BY_NAME),
        Day(
            "due",
            label="Due date",
            icon="calendar",
            key="D",
            sparse=True,
            in_rows=True,
            orders=("earliest first", "latest first"),
        ),
        ItemLink(
            "parent",
            help="A key.",
            icon="tree",
            key="P",
            sparse=True,
            orders=("lowest key first", "highest key first"),
            backwards="children",
            to_itself="An item cannot be its own parent.",
            in_a_circle="That item is already below this one.",
        ),
        ItemLinks(
            "blocked_by",
            help="Keys. Only in an edit: the item format has each such link under blocks.",
            table=Item.blocks.through,
            is_backwards=True,
            icon="blocked",
            prompt="Mark as blocked by",
            key="B",
            filter="blocked-by",
            sparse=True,
            exported=False,
            in_a_circle="That item is already waiting for this one.",
            sentences={
                "added": "marked this as blocked by {some}",
                "removed": "marked this as no longer blocked by {some}",
            },
        ),
        ItemLinks(
            "blocks",
            help="Keys. In an edit, blocks replaces them all; add_ and remove_ spare the rest.",
            table=Item.blocks.through,
            icon="blocks",
            prompt="Mark as blocking",
            key="X",
            sparse=True,
            in_a_circle="This item is already waiting for that one.",
            sentences={
                "added": "marked this as blocking {some}",
                "removed": "marked this as no longer blocking {some}",
            },
        ),
        ItemLinks(
            "related",
            help="Keys. Each link holds both ways.",
            table=Item.related.through,
            icon="link",
            prompt="Mark as related to",
            key="L",
            sparse=True,
            sentences={
                "added": "marked this as related to {some}",
                "removed": "marked this as no longer related to {some}",
            },
        ),
        Fingerprint(
            "fingerprint",
            help="Names a crash. Filing it again counts an occurrence, and reopens a fixed item.",
            icon="hash",
            sparse=True,
            searched=False,
        ),
        Count(
            "occurrences",
            help="How often its fingerprint was posted.",
            icon="hash",
            editable=False,
            has_history=False,
            sparse=True,
            in_rows=True,
            searched=False,
        ),
        custom.CustomValues(
            "fields",
            help="Custom fields by name. An edit changes those that it names; null removes one.",
            icon="field",
            sparse=True,
        ),
    )
}

INPUTS = {name: field for field in FIELDS.values() if field.editable for name in field.inputs}
"""What an edit may give."""
TEXTS = {name: field for name, field in FIELDS.items() if field.kind == "text"}
LINKS = {name: field for name, field in FIELDS.items() if isinstance(field, ItemLink | ItemLinks)}
BACKWARDS = {each.backwards: each for each in LINKS.values() if isinstance(each, ItemLink)}
"""The links to one item, by their names at that end."""
CLOSING = ("resolution", "closed", "closer")
"""The fields that only a closed item has."""
PICKED = {
    name: field
    for name, field in FIELDS.items()
    if field.editable and field.kind not in ("text", "fingerprint", "custom")
}
"""The fields that have a picker."""
DETAILS = {name: field for name, field in PICKED.items() if name != "duplicate_of"}
"""Those that stand beside an item's texts, on its page and in forms."""


def custom_in(projects: Iterable[Project]) -> dict[str, Field]:
    """What these projects add to `PICKED` and `DETAILS`."""
    defined = CustomField.objects.filter(project__in=projects)
    return custom.parts(defined.values_list("title", "kind"))


def check(given: Mapping[str, object]) -> Values:
    """An edit as it will be kept. The ValidationError lists every fault, by field.

    `fields.customer=x` is short for `fields={"customer": x}`.
    """
    nested: dict[str, Any] = {}
    for name, value in given.items():
        whole, dot, part = name.partition(".")
        if dot and whole in FIELDS["fields"].inputs and whole not in given:
            nested.setdefault(whole, {})[part] = value
        else:
            nested[name] = value
    checked, errors = {}, {}
    for name, value in nested.items():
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


def read_as(
    actor: permissions.Actor, pks: Iterable[int], fields: Iterable[Field]
) -> dict[int, Values]:
    """The same, with the values as the actor may know them."""
    found = read(pks, fields := list(fields), actor)
    for field in fields:
        shown = field.shown_to(actor, [values[field.name] for values in found.values()])
        for values, value in zip(found.values(), shown, strict=True):
            values[field.name] = value
    return found

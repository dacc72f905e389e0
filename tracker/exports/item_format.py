"""The item format: one item as plain JSON values, for exports and the API."""

from collections.abc import Iterable

from tracker import fields, sql
from tracker.fields import FIELDS
from tracker.fields.base import Field, Values
from tracker.fields.kinds import LongText, timestamp
from tracker.markdown import jira
from tracker.models import Comment, Markup
from tracker.permissions import Actor

# The type comes first here, and the status everywhere else.
EXPORTED = [*{"type": FIELDS["type"], **{n: f for n, f in FIELDS.items() if f.exported}}.values()]
SUMMARISED = [field for field in EXPORTED if not isinstance(field, LongText)]


def summaries(pks: Iterable[int], actor: Actor = None) -> dict[int, Values]:
    """Without description and comments, for lists of results."""
    return _formatted(fields.read_as(actor, pks, SUMMARISED), SUMMARISED)


def records(pks: Iterable[int], actor: Actor = None) -> list[Values]:
    """The whole of each item that exists and that the actor sees, in order."""
    stored = fields.read_as(actor, pks, [*EXPORTED, FIELDS["markup"]])
    found = _formatted(stored, EXPORTED)
    for pk, values in stored.items():
        found[pk] |= _markup(values["description"], values["markup"]) | {"comments": []}
    # Sorted here, since the database would copy every body to sort them.
    for created, _, pk, author, body, markup in sorted(_comments(list(found))):
        comment = {"author": author, "created": timestamp(created), "body": body}
        found[pk]["comments"].append(comment | _markup(body, markup))
    return list(found.values())


@sql.prepared
def _comments(pks: list[int]) -> sql.Rows:
    comments = Comment.objects.filter(sql.of_items(pks)).order_by()
    return comments.values_list("created", "pk", "item", "author__username", "body", "markup")


def _formatted(items: dict[int, Values], chosen: list[Field]) -> dict[int, Values]:
    found = {pk: {"key": values["key"]} for pk, values in items.items()}
    for field in chosen:
        name, default = field.name, field.default
        for pk, values in items.items():
            if not (field.sparse and values[name] == default):
                found[pk][name] = field.as_json(values[name])
    return found


def _markup(text: str, markup: str) -> Values:
    """An import judges a text by its looks, so it is told of Markdown that looks like Jira's."""
    return {"markup": markup} if markup == Markup.MARKDOWN and jira.is_markup(text) else {}

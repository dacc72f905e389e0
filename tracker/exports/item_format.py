"""The item format: one item as plain JSON values, for exports and the API."""

from collections.abc import Iterable

from tracker import fields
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
    found = fields.read_as(actor, pks, SUMMARISED)
    return {pk: _record(values, SUMMARISED) for pk, values in found.items()}


def records(pks: Iterable[int], actor: Actor = None) -> list[Values]:
    """The whole of each item that exists and that the actor sees, in order."""
    found: dict[int, Values] = {
        pk: _record(values, EXPORTED)
        | _markup(values["description"], values["markup"])
        | {"comments": []}
        for pk, values in fields.read_as(actor, pks, [*EXPORTED, FIELDS["markup"]]).items()
    }
    comments = Comment.objects.filter(item__in=found)
    for pk, author, created, body, markup in comments.values_list(
        "item", "author__username", "created", "body", "markup"
    ):
        comment = {"author": author, "created": timestamp(created), "body": body}
        found[pk]["comments"].append(comment | _markup(body, markup))
    return list(found.values())


def _record(values: Values, chosen: list[Field]) -> Values:
    record = {"key": values["key"]}
    for field in chosen:
        if not (field.sparse and values[field.name] == field.default):
            record[field.name] = field.as_json(values[field.name])
    return record


def _markup(text: str, markup: str) -> Values:
    """An import judges a text by its looks, so it is told of Markdown that looks like Jira's."""
    return {"markup": markup} if markup == Markup.MARKDOWN and jira.is_markup(text) else {}

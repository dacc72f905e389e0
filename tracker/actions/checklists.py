"""Ticking a box of a checklist. It is in the history, but is not worth a notification."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from tracker.actions import store
from tracker.markdown import checklists
from tracker.markdown.jira import as_markdown
from tracker.models import Comment, Item, Markup, Role
from tracker.permissions import Actor, may_reword, person, require


@transaction.atomic
def tick(actor: Actor, item: Item, comment: Comment | None, box: str, ticked: bool) -> None:
    """`box` is as the rendered description or comment names it."""
    require(actor, item.project, Role.REPORTER if comment else Role.MEMBER)
    if comment and not may_reword(actor, comment):
        raise PermissionDenied("Only its author can edit a comment.")
    item, column = store.lock(item), "body" if comment else "description"
    row = item.comments.filter(pk=comment.pk).first() if comment else item
    old = as_markdown(getattr(row, column), row.markup) if row else ""
    if not (found := checklists.ticked(old, box, ticked)):
        raise ValidationError("That line has changed since the page was shown.")
    new, words = found
    if new != old:
        columns, what = {column: new, "markup": Markup.MARKDOWN}, "ticked" if ticked else "unticked"
        if row and comment:  # History keeps no copy of a comment's words.
            store.save(row, columns)
            store.note(person(actor), item, "checklist", None, what)
        else:
            store.note(person(actor), item, "checklist", words, what, **columns)

"""Adding, rewording and deleting comments."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from tracker import notifications
from tracker.actions import attachments, conflicts, mentions, store
from tracker.fields import checks
from tracker.markdown.jira import as_markdown
from tracker.markdown.mentions import people
from tracker.models import Change, Comment, Item, Markup, Role
from tracker.notifications import Event
from tracker.permissions import Actor, may_reword, person, require, role_to_delete


def add_comment(actor: Actor, item: Item, body: object) -> Comment:
    require(actor, item.project, Role.MEMBER)
    text = _checked(body)
    with transaction.atomic():
        locked, item.updated = store.lock(item), timezone.now()
        comment = item.comments.create(author=person(actor), created=item.updated, body=text)
        store.save(locked, {"updated": comment.created})
        attachments.claim(actor, item, text)
        mentions.record(comments=item.comments.filter(pk=comment.pk))
        event = Event(item.pk, comment=comment, mentions=people(text))
        notifications.announce(person(actor), [event])
    return comment


def edit_comment(
    actor: Actor, comment: Comment, body: object, seen: Collection[str] = ()
) -> Comment:
    """`seen` is as for `edit_item`."""
    item = comment.item
    require(actor, item.project, Role.MEMBER)
    if not may_reword(actor, comment):
        raise PermissionDenied("Only its author can edit a comment.")
    text = _checked(body)
    with transaction.atomic():
        stored = _lock(comment)
        old = as_markdown(stored.body, stored.markup)
        if text not in (stored.body, old):
            conflicts.require_seen({"comment": old}, seen)
            change = _note(actor, stored, "edited")
            store.save(comment, {"body": text, "markup": Markup.MARKDOWN, "edited": change.created})
            attachments.claim(actor, item, text)
            attachments.delete_unlinked(actor, stored.item, stored.body)
            mentions.record(comments=item.comments.filter(pk=comment.pk))
            event = Event(
                item.pk,
                changes=[change],
                moment=change.created,
                mentions=people(text) - people(old),
            )
            notifications.announce(person(actor), [event])
    return comment


def delete_comment(actor: Actor, comment: Comment) -> None:
    require(actor, comment.item.project, role_to_delete(actor, comment.author_id))
    with transaction.atomic():
        stored = _lock(comment)
        _note(actor, stored, "deleted")
        stored.delete()
        attachments.delete_unlinked(actor, stored.item, stored.body)


def _checked(body: object) -> str:
    text = checks.text(body, "comment")
    if not text.strip():
        raise ValidationError("The comment cannot be empty.")
    return text


def _lock(comment: Comment) -> Comment:
    for stored in store.lock(comment.item).comments.filter(pk=comment.pk):
        return stored
    raise ValidationError("This comment has been deleted.")


def _note(actor: Actor, comment: Comment, what: str) -> Change:
    # History keeps no copy of the words: people edit and delete comments to take them back.
    author = comment.author.username if comment.author else None
    which = {"author": author, "created": comment.created.isoformat()}
    return store.note(person(actor), comment.item, "comment", which, what)

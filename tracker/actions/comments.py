"""Adding, rewording and deleting comments."""

from collections.abc import Collection, Sequence

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from tracker import notifications, sql
from tracker.actions import attachments, conflicts, mentions, reporting, store
from tracker.fields import checks
from tracker.markdown.jira import as_markdown
from tracker.markdown.mentions import people
from tracker.models import BulkEdit, Change, Comment, Item, Markup, Role
from tracker.notifications import Event
from tracker.permissions import Actor, may_reword, person, require, role_to_delete


def add_comment(actor: Actor, item: Item, body: object) -> Comment:
    require(actor, item.project, Role.REPORTER)
    text = check_comment(body)
    with transaction.atomic():
        reporting.spend(actor, item.project, "comments and files")
        locked, item.updated = store.lock(item), timezone.now()
        comment = item.comments.create(author=person(actor), created=item.updated, body=text)
        store.save(locked, {"updated": comment.created})
        attachments.claim(actor, item, text)
        mentions.record(comments=item.comments.filter(pk=comment.pk))
        event = Event(item.pk, comment=comment, mentions=people(text))
        notifications.announce(person(actor), [event])
    return comment


def comment_on_all(actor: Actor, items: Sequence[Item], text: str, edit: BulkEdit) -> list[Event]:
    """Adds a bulk edit's comment to locked items. The caller announces the events."""
    comments = Comment.objects.bulk_create(
        Comment(item=item, author=person(actor), created=edit.created, body=text) for item in items
    )
    sql.update(Item, {item.pk: {"updated": timezone.now()} for item in items})
    mentions.record(comments=edit.comments.filter(item__in=items), are_new=True)
    named = people(text)
    return [Event(each.item_id, comment=each, mentions=named) for each in comments]


def edit_comment(
    actor: Actor, comment: Comment, body: object, seen: Collection[str] = ()
) -> Comment:
    """`seen` is as for `edit_item`."""
    item = comment.item
    require(actor, item.project, Role.REPORTER)
    if not may_reword(actor, comment):
        raise PermissionDenied("Only its author can edit a comment.")
    text = check_comment(body)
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


def check_comment(body: object) -> str:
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

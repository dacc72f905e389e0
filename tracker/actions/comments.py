from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from tracker import notifications
from tracker.actions import attachments, history, values
from tracker.actions.items import lock
from tracker.models import Change, Comment, Item, Role
from tracker.notifications import Event
from tracker.permissions import Actor, may_reword, person, require, role_to_delete


def add_comment(actor: Actor, item: Item, body: object) -> Comment:
    require(actor, item.project, Role.MEMBER)
    text = checked_body(body)
    with transaction.atomic():
        lock(item)
        _mark_updated(item)
        comment = item.comments.create(author=person(actor), created=item.updated, body=text)
        attachments.claim(actor, item, text)
        notifications.announce(person(actor), [Event(item, "commented", text)])
    return comment


def edit_comment(
    actor: Actor, comment: Comment, body: object, based_on: str | None = None
) -> Comment:
    item = comment.item
    require(actor, item.project, Role.MEMBER)
    if not may_reword(actor, comment):
        raise PermissionDenied("Only its author can edit a comment.")
    text = checked_body(body)
    with transaction.atomic():
        old = _locked_body(comment)
        if text != old:
            values.check_unchanged("comment", old, based_on)
            _record(actor, comment, "edited")
            comment.body, comment.edited = text, item.updated
            comment.save(update_fields=["body", "edited"])
            attachments.claim(actor, item, text)
            notifications.announce(
                person(actor), [Event(item, "changed", history.new_mentions(old, text))]
            )
    return comment


def delete_comment(actor: Actor, comment: Comment) -> None:
    require(actor, comment.item.project, role_to_delete(actor, comment.author_id))
    with transaction.atomic():
        _locked_body(comment)
        _record(actor, comment, "deleted")
        comment.delete()


def checked_body(body: object) -> str:
    text = values.text(body, "comment")
    if not text.strip():
        raise ValidationError("The comment cannot be empty.")
    return text


def _locked_body(comment: Comment) -> str:
    lock(comment.item)
    body = Comment.objects.filter(pk=comment.pk).values_list("body", flat=True).first()
    if body is None:
        raise ValidationError("This comment has been deleted.")
    return body


def _mark_updated(item: Item) -> None:
    item.updated = timezone.now()
    Item.objects.filter(pk=item.pk).update(updated=item.updated)


def _record(actor: Actor, comment: Comment, what: str) -> None:
    # History keeps no copy of the words: people edit and delete comments to take them back.
    _mark_updated(comment.item)
    author = comment.author.username if comment.author else None
    Change.objects.create(
        item=comment.item,
        actor=person(actor),
        created=comment.item.updated,
        field="comment",
        old={"author": author, "created": comment.created.isoformat()},
        new=what,
    )

"""Uploading files, attaching them to items, and deleting them."""

import re
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from tracker import limits, permissions, text_files
from tracker.actions import reporting, store
from tracker.fields import checks
from tracker.models import Attachment, Item, Role, User
from tracker.permissions import Actor, person, require, require_superuser, role_to_delete

LINK = re.compile(r"/attachments/([0-9a-f-]{36})")
UNCLAIMED_LIFETIME = timedelta(days=30)
TOO_LARGE = f"A file can be at most {limits.ATTACHMENT_BYTES // 2**20} MB."


def upload(actor: User, file: "UploadedFile[bytes]") -> Attachment:
    """Stores a file for a text that is still being written. Saving that text attaches it."""
    if not permissions.projects_with_role(actor, Role.REPORTER).exists():
        raise PermissionDenied("You need the reporter or the member role in a project.")
    name = checks.line(file.name, "file name")
    content = file.read(limits.ATTACHMENT_BYTES + 1)
    if len(content) > limits.ATTACHMENT_BYTES:
        raise ValidationError(TOO_LARGE)
    encoding, text = text_files.read(content)
    abandoned = timezone.now() - UNCLAIMED_LIFETIME
    with transaction.atomic():
        reporting.spend(actor, None, "comments and files")
        Attachment.objects.filter(item=None, created__lt=abandoned).delete()
        return Attachment.objects.create(
            uploader=actor,
            name=name,
            size=len(content),
            content=content,
            encoding=encoding,
            text=text,
        )


@transaction.atomic
def attach(actor: User, item: Item, file: "UploadedFile[bytes]") -> Attachment:
    """Stores a file on an item, whether or not any text links to it."""
    require(actor, item.project, Role.REPORTER)
    attachment = upload(actor, file)
    attachment.item, attachment.is_standalone = store.lock(item), True
    attachment.save(update_fields=["item", "is_standalone"])
    return attachment


def claim(actor: Actor, item: Item, text: str) -> None:
    """Attaches to the item those of the actor's uploads that the text links to."""
    if linked := set(LINK.findall(text)):
        waiting = Attachment.objects.filter(item=None, uploader=person(actor))
        pks = [pk for pk in waiting.values_list("pk", flat=True) if str(pk) in linked]
        waiting.filter(pk__in=pks).update(item=item)


def delete_unlinked(actor: Actor, item: Item, removed_text: str) -> None:
    """Deletes the files that only this text linked to, where the actor may delete them.

    History does not name them, since a name can tell as much as the words that were taken back.
    """
    for pk, uploader in item.attachments.filter(is_standalone=False).values_list("pk", "uploader"):
        if (
            str(pk) in removed_text
            and permissions.may(actor, item.project, role_to_delete(actor, uploader))
            and not _is_linked(item, str(pk))
        ):
            item.attachments.filter(pk=pk).delete()


def _is_linked(item: Item, pk: str) -> bool:
    """Earlier descriptions count, because the timeline offers them."""
    return (
        pk in item.description
        or item.comments.filter(body__contains=pk).exists()
        or item.changes.filter(field="description", old__icontains=pk).exists()
    )


@transaction.atomic
def delete_attachment(actor: Actor, attachment: Attachment) -> None:
    if item := attachment.item:
        require(actor, item.project, role_to_delete(actor, attachment.uploader_id))
    else:
        require_superuser(actor)
    if Attachment.objects.filter(pk=attachment.pk).delete()[0] and item:
        store.note(person(actor), store.lock(item), "attachment", attachment.name)

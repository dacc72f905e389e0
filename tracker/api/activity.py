"""What belongs to an item: its comments, history, links and files."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import File
from ninja.files import UploadedFile
from pydantic import BaseModel, Field

from tracker import actions, fields
from tracker.api import items, schemas
from tracker.api.replies import reply
from tracker.api.shapes import Paging, listing, many, one
from tracker.api.tokens import READERS, ApiRequest, TokenRequest
from tracker.fields import history
from tracker.fields.kinds import timestamp
from tracker.lookups import get_comment_or_404, get_item_or_404, linked_items
from tracker.models import Attachment, Comment, Item
from tracker.models.people import Viewer

router = items.router  # The methods of one address have to share a router.


class StoredComment(BaseModel):
    id: int
    author: str | None
    created: datetime
    edited: datetime | None
    body: str
    markup: str = Field(description="markdown, or jira for some that were imported.")


class Change(BaseModel):
    created: datetime
    actor: str | None = Field(description="Null for an import, a repository or the terminal.")
    field: str = Field(
        description="A field, comment, attachment, checklist, children, duplicates or deleted."
    )
    old: Any
    new: Any


class History(BaseModel):
    changes: list[Change]


class Links(BaseModel):
    parent: str | None
    children: list[str]
    duplicate_of: str | None
    duplicates: list[str]
    blocks: list[str]
    blocked_by: list[str]
    related: list[str]


class StoredFile(BaseModel):
    id: UUID
    name: str
    size: int
    uploader: str | None
    created: datetime
    url: str = Field(description="For a link or an image in Markdown.")


def _comment(comment: Comment) -> dict[str, object]:
    return {
        "id": comment.pk,
        "author": comment.author and comment.author.username,
        "created": timestamp(comment.created),
        "edited": comment.edited and timestamp(comment.edited),
        "body": comment.body,
        "markup": comment.markup,
    }


def _file(file: Attachment) -> dict[str, object]:
    return {
        "id": file.pk,
        "name": file.name,
        "size": file.size,
        "uploader": file.uploader and file.uploader.username,
        "created": timestamp(file.created),
        "url": file.get_absolute_url(),
    }


@router.get(
    "/{key}/comments",
    response=many("comments", StoredComment),
    auth=READERS,
    summary="List comments",
)
def list_comments(request: ApiRequest, key: str, asked: Paging) -> HttpResponse:
    """Oldest first, with their ids."""
    comments = get_item_or_404(request.auth, key).comments.select_related("author")
    return listing("comments", comments, asked, _comment)


@router.patch("/{key}/comments/{int:id}", response=one(StoredComment), summary="Reword a comment")
def edit_comment(request: ApiRequest, key: str, id: int, new: schemas.NewComment) -> HttpResponse:
    """Only its author can."""
    comment = get_comment_or_404(get_item_or_404(request.auth, key), id)
    return reply(_comment(actions.edit_comment(request.auth, comment, new.body)))


@router.delete("/{key}/comments/{int:id}", response=one(StoredComment), summary="Delete a comment")
def delete_comment(request: ApiRequest, key: str, id: int) -> HttpResponse:
    comment = get_comment_or_404(get_item_or_404(request.auth, key), id)
    actions.delete_comment(request.auth, comment)
    return reply(_comment(comment))


@router.get("/{key}/history", response=one(History), auth=READERS, summary="Read an item's history")
def read_history(request: ApiRequest, key: str) -> HttpResponse:
    """Oldest first."""
    stored = get_item_or_404(request.auth, key).changes.select_related("actor")
    changes = [
        {"created": timestamp(each.created), "actor": each.actor and each.actor.username}
        | {"field": each.field, "old": each.old, "new": each.new}
        for each in history.shown_to(request.auth, stored)
    ]
    return reply({"changes": changes})


@router.get("/{key}/links", response=one(Links), auth=READERS, summary="Read an item's links")
def read_links(request: ApiRequest, key: str) -> HttpResponse:
    """From both ends. To change them, edit the item."""
    return reply(links_of(request.auth, get_item_or_404(request.auth, key)))


def links_of(viewer: Viewer, item: Item) -> dict[str, Any]:
    values = fields.read([item.pk], fields.LINKS.values()).get(item.pk, {})
    links = linked_items(viewer, item, values)
    keys = {name: [each.key for each in linked] for name, linked in links.items()}
    single = (name for name, field in fields.LINKS.items() if not field.takes_several)
    return keys | {name: next(iter(keys[name]), None) for name in single}


@router.get(
    "/{key}/attachments",
    response=many("attachments", StoredFile),
    auth=READERS,
    summary="List attachments",
)
def list_attachments(request: ApiRequest, key: str, asked: Paging) -> HttpResponse:
    files = get_item_or_404(request.auth, key).attachments.select_related("uploader")
    return listing("attachments", files, asked, _file)


@router.post("/{key}/attachments", response=one(StoredFile, 201), summary="Attach a file")
def attach(request: TokenRequest, key: str, file: File[UploadedFile]) -> HttpResponse:
    """Send it as a form with one part, called file."""
    return reply(_file(actions.attach(request.auth, get_item_or_404(request.auth, key), file)), 201)


@router.get("/{key}/attachments/{uuid:id}", auth=READERS, summary="Download an attachment")
def download(request: ApiRequest, key: str, id: UUID) -> HttpResponse:
    """Replies with its bytes."""
    file = get_object_or_404(get_item_or_404(request.auth, key).attachments, pk=id)
    headers = {"Content-Disposition": content_disposition_header(True, file.name)}
    return HttpResponse(file.content, "application/octet-stream", headers=headers)


@router.delete("/{key}/attachments/{uuid:id}", response=one(StoredFile), summary="Delete a file")
def delete_attachment(request: ApiRequest, key: str, id: UUID) -> HttpResponse:
    files = get_item_or_404(request.auth, key).attachments.all()
    actions.delete_attachment(request.auth, file := get_object_or_404(files, pk=id))
    return reply(_file(file))

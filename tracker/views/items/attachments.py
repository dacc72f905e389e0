"""Uploading, downloading and deleting the files of items."""

from pathlib import PurePosixPath
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header, quote_etag
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from tracker import actions, permissions
from tracker.lookups import get_item_or_404
from tracker.markdown.plain import escaped
from tracker.models import Attachment
from tracker.views.items.page import refreshed
from tracker.views.requests import Request, SignedInRequest
from tracker.views.responses import plain_text, refusal

# Types that cannot run a script. Any other file, SVG and HTML included, is only ever downloaded.
SHOWN_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
} | dict.fromkeys((".diff", ".log", ".patch", ".txt"), "text/plain")


def shown_type(attachment: Attachment) -> str:
    shown = SHOWN_TYPES.get(PurePosixPath(attachment.name).suffix.lower(), "")
    return f"{shown}; charset={attachment.encoding or 'utf-8'}" if shown == "text/plain" else shown


@login_required
@require_POST
def upload(request: SignedInRequest) -> HttpResponse:
    """Replies with the Markdown that links to the file."""
    file = request.FILES.get("file")
    if file is None:
        return plain_text("Choose a file to attach.", 400)
    try:
        attachment = actions.upload(request.user, file)
    except ValidationError as error:
        return refusal(error)
    name = escaped(attachment.name)
    image = "!" if shown_type(attachment).startswith("image/") else ""
    return plain_text(f"{image}[{name}]({attachment.get_absolute_url()})", 201)


@require_safe
@cache_control(private=True, no_cache=True)  # Each use of a cached copy is checked again.
def download(request: Request, pk: UUID) -> HttpResponse:
    visible = Q(item__in=permissions.visible_items(request.user))
    if request.user.is_authenticated:
        visible |= Q(item=None, uploader=request.user)
    attachment = get_object_or_404(Attachment.objects.filter(visible), pk=pk)
    etag = quote_etag(pk.hex)
    if not_modified := get_conditional_response(request, etag):
        return not_modified
    content_type = shown_type(attachment)
    return HttpResponse(
        attachment.content,
        headers={
            "Content-Type": content_type or "application/octet-stream",
            "Content-Disposition": content_disposition_header(not content_type, attachment.name),
            "Content-Security-Policy": "default-src 'none'; sandbox",
            "Cross-Origin-Resource-Policy": "same-origin",
            "ETag": etag,
        },
    )


@login_required
@require_POST
def delete(request: SignedInRequest, key: str, pk: UUID) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    attachment = get_object_or_404(item.attachments, pk=pk)
    actions.delete_attachment(request.user, attachment)
    return refreshed(request, item)

"""The item page, and the whole of each text that it may cut short."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from tracker import fields, notifications, sql
from tracker.lookups import (
    get_comment_or_404,
    get_item_or_404,
    linked_items,
    outside_reader,
    roles_in,
)
from tracker.models import Item, Role
from tracker.views.items.timeline import Timeline
from tracker.views.items.walk import walk_around
from tracker.views.requests import Request
from tracker.views.responses import plain_text
from tracker.views.search.listing import listing
from tracker.views.search.rank import Rank


@require_safe
@never_cache
@vary_on_headers("HX-Request")
def show(request: Request, key: str) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    if request.user.is_authenticated:
        notifications.mark_item_read(request.user, item)
    if request.htmx and "frame" in request.GET:
        return render(request, "items/frame.html", _context(request, item))
    if request.htmx:
        return refreshed(request, item)
    if "q" in request.GET:
        return _over_its_list(request, item)
    return render(request, "items/item.html", _context(request, item))


def _over_its_list(request: Request, item: Item) -> HttpResponse:
    """The search page with this item opened, as Enter on its row leaves it."""
    frame = mark_safe(render_to_string("items/frame.html", _context(request, item), request))
    query, rank = request.GET["q"], Rank.named(request.GET.get("rank", ""))
    walk = walk_around(item, request.user, query, rank)
    request.GET = QueryDict(urlencode({"q": query, "rank": rank, "page": walk.page}))
    response = listing(request, opened=item, frame=frame, walk=walk)
    if response.status_code == 503:  # Only the list is unavailable.
        response.status_code = 200
    return response


def refreshed(request: Request, item: Item, anchor: str = "") -> HttpResponse:
    """The reply to an edit: the parts of the page that can have changed."""
    if not request.htmx:
        return redirect(item.get_absolute_url() + anchor)
    return render(request, "items/refresh.html", _context(request, item))


def added(request: Request, item: Item, what: str, anchor: str) -> HttpResponse:
    """By now a script may be showing another item, so it is only told what happened."""
    if request.htmx:
        return plain_text(f"{item.key}: {what} added.")
    return redirect(item.get_absolute_url() + anchor)


def _context(request: Request, item: Item) -> dict[str, Any]:
    viewer = request.user
    page_number = request.POST.get("page") or request.GET.get("page")
    custom_fields = fields.custom_in([item.project])
    details = fields.DETAILS | custom_fields
    values = fields.read([item.pk], (details | fields.PICKED).values()).get(item.pk, {})
    links = linked_items(viewer, item, values)
    roles = roles_in(viewer, item.project)
    return {
        "item": item,
        "details": details,
        "custom_fields": custom_fields if Role.MEMBER in roles else {},
        "values": values,
        "timeline": Timeline(item, viewer, page_number),
        "looks": {row[1]: row[2:] for row in sql.labels_of([item.pk], sql.LABEL_LOOK)},
        "links": links,
        "children": links["children"],
        "duplicates": links["duplicates"],
        "today": timezone.localdate(),
        "attachments": list(item.attachments.all()),
        "watching": notifications.is_watching(viewer, item),
        "reader": outside_reader(item, viewer),
        "can_comment": Role.REPORTER in roles,
        "can_write": Role.MEMBER in roles,
        "is_admin": Role.ADMIN in roles,
    }


@require_safe
@never_cache
def description_text(request: Request, key: str) -> HttpResponse:
    return plain_text(get_item_or_404(request.user, key).description)


@require_safe
@never_cache
def earlier_description(request: Request, key: str, pk: int) -> HttpResponse:
    changes = get_item_or_404(request.user, key).changes.filter(field="description")
    return plain_text(get_object_or_404(changes, pk=pk).old or "")


@require_safe
@never_cache
def comment_text(request: Request, key: str, pk: int) -> HttpResponse:
    return plain_text(get_comment_or_404(get_item_or_404(request.user, key), pk).body)

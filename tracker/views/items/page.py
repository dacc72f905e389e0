"""The item page, and the whole of each text that it may cut short."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from tracker import fields, notifications, sql
from tracker.lookups import get_comment_or_404, get_item_or_404, linked_items, role_in
from tracker.models import Item, Role
from tracker.views.items.timeline import Timeline
from tracker.views.items.walk import walk_around
from tracker.views.requests import Request
from tracker.views.responses import plain_text
from tracker.views.search.rank import Rank


@require_safe
@never_cache
@vary_on_headers("HX-Request")
def show(request: Request, key: str) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    if request.user.is_authenticated:
        notifications.mark_item_read(request.user, item)
    if request.htmx:
        return refreshed(request, item)
    query, rank = request.GET.get("q"), Rank.named(request.GET.get("rank", ""))
    walk = None if query is None else walk_around(item, request.user, query, rank)
    return render(request, "items/item.html", _context(request, item) | {"walk": walk})


def refreshed(request: Request, item: Item, anchor: str = "") -> HttpResponse:
    """The reply to an edit: the parts of the page that can have changed."""
    if not request.htmx:
        return redirect(item.get_absolute_url() + anchor)
    return render(request, "items/refresh.html", _context(request, item))


def _context(request: Request, item: Item) -> dict[str, Any]:
    viewer = request.user
    page_number = request.POST.get("page") or request.GET.get("page")
    details = fields.DETAILS | fields.custom_in([item.project])
    values = fields.read([item.pk], (details | fields.PICKED).values()).get(item.pk, {})
    links = linked_items(viewer, item, values)
    role = role_in(viewer, item.project)
    return {
        "item": item,
        "details": details,
        "values": values,
        "timeline": Timeline(item, viewer, page_number),
        "looks": {row[1]: row[2:] for row in sql.labels_of([item.pk], sql.LABEL_LOOK)},
        "links": links,
        "children": links["children"],
        "duplicates": links["duplicates"],
        "today": timezone.localdate(),
        "attachments": list(item.attachments.all()),
        "watching": notifications.is_watching(viewer, item),
        "can_write": role >= Role.MEMBER,
        "is_admin": role >= Role.ADMIN,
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

"""Likely duplicates. They load after their page, which therefore never waits for search."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from search import Unavailable
from tracker import limits
from tracker.lookups import get_item_or_404, in_order
from tracker.models import Item
from tracker.models.people import Viewer
from tracker.search_index import searcher_for
from tracker.views.requests import Request

SHOWN = 5


def similar_to(item: Item, viewer: Viewer, limit: int) -> list[Item]:
    pks = searcher_for(viewer).similar(
        item.title, item.description, when=item.created, exclude=item.pk, limit=limit
    )
    return in_order(viewer, pks)


@require_safe
def to_item(request: Request, key: str) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    try:
        context = {"items": similar_to(item, request.user, SHOWN), "heading": "Similar items"}
    except Unavailable as error:
        return render(request, "items/similar.html", {"problem": error})
    return render(request, "items/similar.html", context)


@require_safe
def to_title(request: Request) -> HttpResponse:
    title = request.GET.get("title", "")[: limits.TITLE_LENGTH]
    try:
        pks = searcher_for(request.user).similar(title, when=timezone.now(), limit=SHOWN)
    except Unavailable as error:
        return render(request, "items/similar.html", {"problem": error})
    heading = "Has it been reported already?"
    context = {"items": in_order(request.user, pks), "heading": heading, "new_tab": True}
    return render(request, "items/similar.html", context)

"""Similar items and suggested labels. They load after their page, which never waits for search."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from search import Unavailable
from tracker import limits, permissions
from tracker.lookups import get_item_or_404, in_order
from tracker.models import Resolution, Role, Status
from tracker.models.people import Viewer
from tracker.search_index import searcher_for
from tracker.suggestions import SIMILAR, most_similar, suggest
from tracker.views.badges import looks_of
from tracker.views.requests import Request


@require_safe
def to_item(request: Request, key: str) -> HttpResponse:
    viewer = request.user
    item, searcher = get_item_or_404(viewer, key), searcher_for(viewer, pinned=True)
    is_triaged = item.status != Status.CLOSED and permissions.may(viewer, item.project, Role.MEMBER)
    try:
        context = _described(viewer, most_similar(item, searcher))
        labels = suggest(item, searcher, viewer).labels if is_triaged else []
    except Unavailable as error:
        return render(request, "items/similar.html", {"problem": error})
    context |= {"item": item, "is_triaged": is_triaged, "heading": "Similar items"}
    context |= {"labels": labels, "looks": looks_of(viewer, "label", labels)}
    return render(request, "items/similar.html", context)


@require_safe
def to_title(request: Request) -> HttpResponse:
    title = request.GET.get("title", "")[: limits.TITLE_LENGTH]
    try:
        pks = searcher_for(request.user).similar(title, when=timezone.now(), limit=SIMILAR)
    except Unavailable as error:
        return render(request, "items/similar.html", {"problem": error})
    context = _described(request.user, pks) | {"heading": "Has it been reported already?"}
    return render(request, "items/similar.html", context)


def _described(viewer: Viewer, pks: list[int]) -> dict[str, Any]:
    """The items, and by id the commit or pull request that closed each fixed one."""
    items = in_order(viewer, pks)
    fixed = [each for each in items if each.resolution == Resolution.DONE]
    closings = permissions.visible_code(viewer).filter(item__in=fixed, closing__isnull=False)
    return {"items": items, "fixes": {each.item_id: each for each in closings.order_by("closing")}}

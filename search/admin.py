"""A page that shows each index and rebuilds it, and an action for the admin of indexed models."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import model_ngettext
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from search import Unavailable, upkeep
from search.indexing.status import current
from search.meaning import state as meaning
from search.models import IndexState, PendingChange
from search.schema import Index, indexes
from search.searcher import Searcher
from search.store.disk import files
from search.store.redis.connection import server_info


@admin.action(description="Reindex selected %(verbose_name_plural)s", permissions=["change"])
def reindex_selected(page: Any, request: HttpRequest, rows: QuerySet[Any]) -> None:
    pks = list(rows.values_list("pk", flat=True))
    for index in indexes.values():
        if issubclass(rows.model, index.model):
            index.touch(pks)
    page.message_user(request, f"Reindexed {len(pks):,} {model_ngettext(rows)}.")


@admin.register(IndexState)
class IndexAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name="search_indexstate_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if index := indexes.get(request.POST.get("rebuild", "")):
            upkeep.want_rebuild(index)
            upkeep.Repair.of(index)
            return redirect(request.path)
        reports = [_report(index) for index in indexes.values()]
        context = self.admin_site.each_context(request) | {
            "title": "Search indexes",
            "reports": reports,
            "busy": any(report["busy"] or report["is_awaited"] for report in reports),
        }
        return TemplateResponse(request, "admin/search/indexstate/change_list.html", context)


def _report(index: Index) -> dict[str, Any]:
    report: dict[str, Any] = {"waiting": PendingChange.objects.filter(name=index.name).count()}
    try:
        report["memory"] = server_info()["used_memory"]
        report["indexed"] = Searcher(index).count("")
        report["put_off"] = current(index)[1].columns.waiting
    except Unavailable as error:
        report["trouble"] = error
    report["model"], is_awaited = meaning.of(index)
    state = IndexState.objects.get_or_create(name=index.name)[0]
    return report | {
        "state": state,
        "files": files.local_size(state.namespace),
        "stored": index.model._base_manager.count(),
        "busy": bool(state.task or state.rebuild_wanted),
        "is_awaited": is_awaited,
    }

"""Items and what hangs on them. Edits go through the actions, so they leave history."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from search.admin import reindex_selected
from tracker import actions
from tracker.admin.deletion import CountedDeletion
from tracker.admin.forms import CommentAdminForm, ItemAdminForm
from tracker.models import Attachment, Change, Comment, Item


@admin.register(Item)
class ItemAdmin(CountedDeletion[Item]):
    actions = (reindex_selected,)
    form = ItemAdminForm
    fields = (
        "project",
        "title",
        "description",
        ("type", "status", "priority"),
        "owner",
        "labels",
        "milestone",
        "estimate",
        "duplicate_of",
        "reporter",
        "created",
        "updated",
        "original",
    )
    autocomplete_fields = ("owner", "labels", "milestone", "duplicate_of")
    list_display = ("key", "title", "type", "status", "priority", "owner", "updated")
    list_display_links = ("key", "title")
    list_filter = ("status", "type", "priority", "project")
    search_fields = ("title",)
    search_help_text = "Words of the title, or a key such as WEB-12."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Item]:
        return Item.objects.as_links().select_related("owner").order_by(*self.ordering)

    def get_readonly_fields(self, request: HttpRequest, obj: Item | None = None) -> tuple[str, ...]:
        recorded = ("reporter", "created", "updated", "original")
        return ("project", *recorded) if obj else recorded

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Item], search_term: str
    ) -> tuple[QuerySet[Item], bool]:
        named = queryset.filter(pk__in=Item.objects.with_keys(search_term.split()))
        if named.exists():
            return named, False
        return super().get_search_results(request, queryset, search_term)

    def save_model(self, request: HttpRequest, obj: Item, form: Any, change: bool) -> None:
        if change:
            actions.edit_item(request.user, obj, **form.changes())
        else:
            obj.pk = actions.create_item(request.user, obj.project, **form.changes()).pk
            obj.refresh_from_db()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """The action has already saved the labels."""


class ItemPartAdmin(admin.ModelAdmin[Any]):
    """Lists rows that belong to items, without loading their long columns."""

    long_columns: tuple[str, ...]
    list_filter = ("item__project",)
    search_fields = ("item__title",)
    search_help_text = "Words of the item's title."
    ordering = ("-created",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("item__description", *self.long_columns)


@admin.register(Comment)
class CommentAdmin(ItemPartAdmin):
    form = CommentAdminForm
    fields = ("item", "body", "author", "created", "edited")
    autocomplete_fields = ("item",)
    list_display = ("__str__", "author", "created")
    list_select_related = ("item__project", "author")
    long_columns = ("body",)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        recorded = ("author", "created", "edited")
        return ("item", *recorded) if obj else recorded

    def save_model(self, request: HttpRequest, obj: Comment, form: Any, change: bool) -> None:
        if change:
            actions.edit_comment(request.user, obj, obj.body)
        else:
            obj.pk = actions.add_comment(request.user, obj.item, obj.body).pk

    def delete_model(self, request: HttpRequest, obj: Comment) -> None:
        actions.delete_comment(request.user, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Comment]) -> None:
        for comment in queryset:
            self.delete_model(request, comment)


class RecordAdmin(ItemPartAdmin):
    """Rows that only the product itself writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Change)
class ChangeAdmin(RecordAdmin):
    list_display = ("__str__", "actor", "created")
    list_select_related = ("item__project", "actor")
    long_columns = ("old", "new")


@admin.register(Attachment)
class AttachmentAdmin(RecordAdmin):
    fields = list_display = ("name", "item", "uploader", "size", "created")
    list_select_related = ("item__project", "uploader")
    long_columns = ("content",)

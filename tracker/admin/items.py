"""Items and what hangs on them. Edits go through the actions, so they leave history."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from search.admin import reindex_selected
from tracker.admin.base import BaseAdmin
from tracker.admin.forms import CommentForm, ItemForm
from tracker.fields import FIELDS, PICKED, TEXTS
from tracker.models import Attachment, Change, Comment, Item

RECORDED = tuple(name for name, field in FIELDS.items() if not field.editable)
# Lists of links, custom fields and moves are for the item's own page.
SET = [name for name, field in PICKED.items() if field.kind not in ("items", "project")]


@admin.register(Item)
class ItemAdmin(BaseAdmin):
    actions = (reindex_selected,)
    form = ItemForm
    fields = ("project", *TEXTS, *SET, *RECORDED)
    autocomplete_fields = [name for name in SET if Item._meta.get_field(name).is_relation]
    list_display = ("key", "title", "type", "status", "priority", "owner", "updated")
    list_display_links = ("key", "title")
    list_filter = ("status", "type", "priority", "project")
    search_fields = ("title",)
    search_help_text = "Words of the title, or a key such as WEB-12."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Item]:
        return Item.objects.as_links().select_related("owner").order_by(*self.ordering)

    def get_readonly_fields(self, request: HttpRequest, obj: Item | None = None) -> tuple[str, ...]:
        return ("project", *RECORDED) if obj else RECORDED

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Item], search_term: str
    ) -> tuple[QuerySet[Item], bool]:
        named = queryset.filter(pk__in=Item.objects.with_keys(search_term.split()))
        if named.exists():
            return named, False
        return super().get_search_results(request, queryset, search_term)


class ItemPartAdmin(BaseAdmin):
    """Lists rows that belong to items, without loading their long columns."""

    long_columns: tuple[str, ...]
    list_filter = ("item__project",)
    search_fields = ("item__title",)
    search_help_text = "Words of the item's title."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("item__description", *self.long_columns)


@admin.register(Comment)
class CommentAdmin(ItemPartAdmin):
    form = CommentForm
    fields = ("item", "body", "author", "created", "edited")
    autocomplete_fields = ("item",)
    list_display = ("__str__", "author", "created")
    list_select_related = ("item__project", "author")
    long_columns = ("body",)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        recorded = ("author", "created", "edited")
        return ("item", *recorded) if obj else recorded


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
    ordering = ("-created",)
    fields = list_display = ("name", "item", "uploader", "size", "created")
    list_select_related = ("item__project", "uploader")
    long_columns = ("content",)

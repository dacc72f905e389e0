"""What all of the admin's models share: how they are saved and deleted."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import CASCADE, QuerySet
from django.http import HttpRequest

from tracker import actions
from tracker.admin.forms import ActionForm
from tracker.forms.base import RememberingForm
from tracker.models import Attachment, Comment, Item, Label, Milestone, Project, User

DELETIONS: dict[type, Callable[[Any, Any], None]] = {
    Attachment: actions.delete_attachment,
    Comment: actions.delete_comment,
    Item: actions.delete_item,
    Label: actions.delete_label,
    Milestone: actions.delete_milestone,
    Project: actions.delete_project,
    User: actions.delete_user,
}


class BaseAdmin(admin.ModelAdmin[Any]):
    form = RememberingForm
    list_per_page = 50
    show_full_result_count = False  # Which would count a large table a second time.

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)  # A new class for each request.
        form.actor = request.user
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if isinstance(form, ActionForm):
            obj.pk = form.saved.pk
            obj.refresh_from_db()
        else:
            obj.save(update_fields=form.changed_data if change else None)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """Only items have anything related in their form, and their action has saved it."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        if deletion := DELETIONS.get(self.model):
            deletion(request.user, obj)
        else:
            obj.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in sorted(
            queryset, key=lambda row: row == request.user
        ):  # History names the actor.
            self.delete_model(request, row)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Counts. Django's own page loads and lists every dependent row."""
        counts = {str(self.opts.verbose_name_plural): len(objs)}
        for relation in self.opts.related_objects:
            if relation.on_delete is CASCADE:
                rows = relation.related_model._base_manager
                count = rows.filter(**{f"{relation.field.name}__in": objs}).count()
                if count:
                    counts[str(relation.related_model._meta.verbose_name_plural)] = count
        return [str(each) for each in objs[: self.list_per_page]], counts, set(), []

from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import CASCADE, Model
from django.http import HttpRequest

M = TypeVar("M", bound=Model)


class CountedDeletion(admin.ModelAdmin[M]):
    """Confirms a deletion with counts. Django's own page loads and lists every dependent row."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        counts = {str(self.opts.verbose_name_plural): len(objs)}
        for relation in self.opts.related_objects:
            if relation.on_delete is CASCADE:
                rows = relation.related_model._base_manager
                count = rows.filter(**{f"{relation.field.name}__in": objs}).count()
                if count:
                    counts[str(relation.related_model._meta.verbose_name_plural)] = count
        return [str(each) for each in objs[: self.list_per_page]], counts, set(), []

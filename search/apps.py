"""Loads each app's search_index.py, and starts tracking writes to the indexed models."""

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SearchConfig(AppConfig):
    name = "search"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from search import checks, schema, signals

        autodiscover_modules("search_index")
        for index in schema.indexes.values():
            if not checks.wrong_paths(index):  # Those are reported by a system check.
                signals.watch(index)

"""Copies the tables of a backup from one database to another, whether SQLite or PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, models
from more_itertools import chunked

# Apps and models. The index's bookkeeping describes one installation's Redis, a session is a live
# credential, and a submission is the stored response to one session's form.
LEFT_OUT = {"search", "sessions", "tracker.Submission"}


def stored_models() -> list[type[models.Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if LEFT_OUT.isdisjoint([model._meta.app_label, model._meta.label])
        and model._meta.managed
        and not model._meta.proxy
    ]


def replace_all(*, source: str, target: str) -> None:
    """Make the target's rows those of the source at one moment. Call it in a transaction."""
    connection = connections[target]
    stored = stored_models()
    tables = [model._meta.db_table for model in stored]
    with _snapshot(source), connection.cursor() as cursor:
        # PostgreSQL rolls a sequence's new value back only if the transaction also restarted it.
        for statement in connection.ops.sql_flush(no_style(), tables, reset_sequences=True):
            cursor.execute(statement)
        for model in stored:
            _copy(model, source, target)
        for statement in connection.ops.sequence_reset_sql(no_style(), stored):
            cursor.execute(statement)


@contextmanager
def _snapshot(alias: str) -> Iterator[None]:
    """A read-only transaction. On SQLite, `atomic` would take the write lock and hold others up."""
    connection = connections[alias]
    with connection.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy(model: type[models.Model], source: str, target: str) -> None:
    """In plain SQL, which neither renews `auto_now` dates nor queues every row for indexing."""
    connection = connections[target]
    quote = connection.ops.quote_name
    fields = model._meta.local_concrete_fields
    insert = "INSERT INTO {} ({}) VALUES ({})".format(
        quote(model._meta.db_table),
        ", ".join(quote(str(field.column)) for field in fields),
        ", ".join(["%s"] * len(fields)),
    )
    holds_files = any(isinstance(field, models.BinaryField) for field in fields)
    size = 2 if holds_files else 200
    queryset: models.QuerySet[models.Model] = models.QuerySet(model, using=source).order_by()
    rows = (
        [
            field.get_db_prep_save(value, connection)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in queryset.values_list(*(field.attname for field in fields)).iterator(size)
    )
    with connection.cursor() as cursor:
        for batch in chunked(rows, size):
            cursor.executemany(insert, batch)

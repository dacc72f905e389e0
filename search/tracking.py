"""Base classes for the models that an index reads.

Django saves outside a transaction and says nothing of queryset writes. These classes put each
write and its signals into one transaction, and announce the silent writes with `bulk_write`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any, TypeVar

from django.db import models, router, transaction
from django.dispatch import Signal
from more_itertools import chunked

M = TypeVar("M", bound=models.Model)
BATCH = 5_000

bulk_write = Signal()
"""Sent with `rows`, a queryset, and `fields`, or None for all, once those rows are written.

A queryset also sends it before it changes a relation, overwrites rows or deletes links.
"""


def announce(
    model: type[models.Model],
    pks: Iterable[Any],
    fields: Collection[str] | None = None,
    using: str | None = None,
) -> None:
    """Send `bulk_write` for these rows, in batches that fit in one query."""
    for batch in chunked(pks, BATCH) if bulk_write.has_listeners(model) else ():
        rows = model._base_manager.using(using).filter(pk__in=batch)
        bulk_write.send(model, rows=rows, fields=fields)


@contextmanager
def announcing_inserts(model: type[models.Model], using: str | None = None) -> Iterator[None]:
    """Send `bulk_write` for the rows that the block inserts without learning their keys.

    They are those above the highest key so far, which may include another writer's.
    """
    if not bulk_write.has_listeners(model):
        yield
        return
    everything = model._base_manager.using(using)
    highest = everything.aggregate(pk=models.Max("pk"))["pk"]
    yield
    bulk_write.send(model, rows=everything.filter(pk__gt=highest or 0), fields=None)


class TrackedQuerySet(models.QuerySet[M]):
    def update(self, **values: Any) -> int:
        if not bulk_write.has_listeners(self.model) or self.query.is_sliced:
            return super().update(**values)
        count = 0
        with transaction.atomic(self._write_db, savepoint=False):
            # By key, so that a row that comes to match in the meantime cannot change unannounced.
            for pks in chunked(self.values_list("pk", flat=True), BATCH):
                with self._announced(pks, values):
                    count += super(TrackedQuerySet, self.filter(pk__in=pks)).update(**values)
        return count

    def bulk_create(self, objs: Iterable[M], *args: Any, **kwargs: Any) -> list[M]:
        if not bulk_write.has_listeners(self.model):
            return super().bulk_create(objs, *args, **kwargs)
        objs = list(objs)
        with transaction.atomic(self._write_db, savepoint=False):
            if kwargs.get("update_conflicts"):
                self._announce([obj.pk for obj in objs if obj.pk is not None])
            # With ignore_conflicts, the database does not say which keys it gave out.
            keyless = kwargs.get("ignore_conflicts") and any(obj.pk is None for obj in objs)
            with announcing_inserts(self.model, self._write_db) if keyless else nullcontext():
                created = super().bulk_create(objs, *args, **kwargs)
            self._announce([obj.pk for obj in created if obj.pk is not None])
        return created

    def delete(self) -> tuple[int, dict[str, int]]:
        if not self.model._meta.auto_created:
            return super().delete()
        with transaction.atomic(self._write_db, savepoint=False):
            bulk_write.send(self.model, rows=self, fields=None)
            return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]
    delete.alters_data = True  # type: ignore[attr-defined]

    @property
    def _write_db(self) -> str:
        return self._db or router.db_for_write(self.model)  # type: ignore[attr-defined]

    @contextmanager
    def _announced(self, pks: list[Any], fields: Collection[str]) -> Iterator[None]:
        moves = any(self.model._meta.get_field(name).is_relation for name in fields)
        if moves:
            self._announce(pks, fields)
        yield
        self._announce(pks, fields)

    def _announce(self, pks: list[Any], fields: Collection[str] | None = None) -> None:
        announce(self.model, pks, fields, self._write_db)


class TrackedModel(models.Model):
    class Meta:
        abstract = True

    def save_base(self, *args: Any, **kwargs: Any) -> None:
        database = kwargs.get("using") or router.db_for_write(type(self), instance=self)
        with transaction.atomic(database, savepoint=False):
            super().save_base(*args, **kwargs)


def track_link_table(table: Any) -> None:
    """The table that Django makes for a many-to-many field sends no signals of its own."""

    def announcing(write: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(write)
        def announced(link: models.Model, *args: Any, **kwargs: Any) -> Any:
            with transaction.atomic(router.db_for_write(table), savepoint=False):
                table.objects.all()._announce([link.pk])
                result = write(link, *args, **kwargs)
                table.objects.all()._announce([link.pk])
            return result

        return announced

    table.objects = TrackedQuerySet.as_manager()
    table.objects.model = table
    table.save_base = announcing(models.Model.save_base)
    table.delete = announcing(models.Model.delete)

"""Notice every write that could change what an index holds, and name the rows that it affects."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import ManyToManyField, Model, QuerySet, signals

from search.changes import record
from search.documents import steps
from search.schema import Index, paths
from search.tracking import bulk_write, track_link_table


def watch(index: Index) -> None:
    """Connect to each model and link table on the index's paths."""
    fields: defaultdict[tuple[str, type[Model]], set[str]] = defaultdict(set)
    fields["", index.model] = set()
    parents: dict[str, str] = {}
    links: dict[tuple[str, type[Model]], Any] = {}
    for path in (path for each in index.fields for path in paths(each)):
        for before, model, step in steps(index.model, path):
            fields[before, model] |= {step.name} if step.concrete else set()
            if step.many_to_many:
                links[f"{before}__{step.name}".lstrip("_"), model] = step
            elif step.is_relation and not step.concrete:
                after = f"{before}__{step.name}".lstrip("_")
                fields[after, step.related_model].add(step.field.name)
                if not before and step.field.target_field.primary_key:
                    parents[after] = step.field.attname
    for (path, model), names in fields.items():
        attribute = parents.get(path) if path else "pk"
        _Rows(index, model, path, names, attribute).connect()
    for (path, model), step in links.items():
        _Links(_Rows(index, model, path.rpartition("__")[0]), step).connect()


@dataclass(eq=False)
class _Rows:
    """The rows of `model` that the indexed model reaches by `path`."""

    index: Index
    model: type[Model]
    path: str
    fields: set[str] = field(default_factory=set)
    attribute: str | None = None
    """Where each of them has the key of its one indexed row, if it does."""

    def connect(self) -> None:
        # Signals name a proxy or a child class as their sender.
        for model in (self.model, *_subclasses(self.model)):
            signals.pre_save.connect(self.before_save, model, weak=False)
            signals.post_save.connect(self.after_save, model, weak=False)
            signals.pre_delete.connect(self.before_delete, model, weak=False)
            bulk_write.connect(self.on_bulk_write, model, weak=False)

    def before_save(self, instance: Model, update_fields: Any, **_: Any) -> None:
        """A comment may be leaving its row, and a label that many rows have may be renamed."""
        if not self.path or instance.pk is None or not self._reads(update_fields):
            return
        stored = self.model._base_manager.filter(pk=instance.pk)
        if self.attribute:
            self.on_bulk_write(stored, None)
        else:
            fields = [f for f in self.model._meta.concrete_fields if f.name in self.fields]
            now = {each.attname: getattr(instance, each.attname) for each in fields}
            if stored.values(*now).first() not in (now, None):
                self.touch_now_and_later([instance.pk])

    def after_save(self, instance: Model, created: bool, update_fields: Any, **_: Any) -> None:
        if self.attribute and self._reads(update_fields):
            record(self.index, [getattr(instance, self.attribute)])
        elif created:
            self.touch([instance.pk])

    def before_delete(self, instance: Model, **_: Any) -> None:
        if self.attribute:
            record(self.index, [getattr(instance, self.attribute)])
        else:
            self.touch([instance.pk])

    def on_bulk_write(self, rows: QuerySet[Any], fields: Collection[str] | None, **_: Any) -> None:
        if not self._reads(fields):
            return
        if self.attribute:
            record(self.index, rows.order_by().values_list(self.attribute, flat=True))
        else:
            self.touch_now_and_later(list(rows.values_list("pk", flat=True)))

    def touch(self, pks: Iterable[Any]) -> None:
        if self.path:
            reached = self.index.model._base_manager.filter(**{f"{self.path}__pk__in": pks})
            pks = reached.order_by().values_list("pk", flat=True)
        record(self.index, pks)

    def touch_now_and_later(self, pks: list[Any]) -> None:
        """Until a rename commits, others may give the old name to rows that it has not seen."""
        self.touch(pks)
        transaction.on_commit(lambda: self.touch(pks))

    def _reads(self, names: Collection[str] | None) -> bool:
        return names is None or any(
            self.model._meta.get_field(n).name in self.fields for n in names
        )


class _Links:
    """The link table of a many-to-many field, with `near` the side towards the indexed model."""

    def __init__(self, near: _Rows, step: Any) -> None:
        self.near = near
        self.backwards = not isinstance(step, ManyToManyField)
        declared = step.field if self.backwards else step
        self.table = declared.remote_field.through
        ends = declared.m2m_field_name(), declared.m2m_reverse_field_name()
        self.near_end, self.far_end = ends[::-1] if self.backwards else ends

    def connect(self) -> None:
        signals.m2m_changed.connect(self.on_change, self.table, weak=False)
        bulk_write.connect(self.on_bulk_write, self.table, weak=False)
        if self.table._meta.auto_created:
            track_link_table(self.table)
        else:
            for signal in (signals.pre_save, signals.post_save, signals.pre_delete):
                signal.connect(self.on_link, self.table, weak=False)

    def on_change(self, instance: Model, action: str, reverse: bool, pk_set: Any, **_: Any) -> None:
        if action not in ("post_add", "post_remove", "pre_clear") or pk_set == set():
            return
        if reverse == self.backwards:
            self.near.touch([instance.pk])
        elif pk_set:
            self.near.touch(pk_set)
        else:
            self.on_bulk_write(self.table._base_manager.filter(**{self.far_end: instance}))

    def on_link(self, instance: Model, **_: Any) -> None:
        self.on_bulk_write(self.table._base_manager.filter(pk=instance.pk))

    def on_bulk_write(self, rows: QuerySet[Any], **_: Any) -> None:
        self.near.touch(rows.values_list(self.near_end, flat=True))


def _subclasses(model: type[Model]) -> list[type[Model]]:
    return [each for child in model.__subclasses__() for each in (child, *_subclasses(child))]

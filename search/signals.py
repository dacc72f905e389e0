"""Notice every write that could change what an index holds, and name the rows that it affects."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import ManyToManyField, Model, QuerySet, signals

from search.changes import record
from search.indexing.documents import steps
from search.schema import Index, touched
from search.tracking import bulk_write, track_link_table


def watch(index: Index) -> None:
    """Connect to each model and link table on the index's paths."""
    touched.connect(_on_touch, index)
    fields: defaultdict[tuple[str, type[Model]], set[str]] = defaultdict(set)
    fields["", index.model] = set()
    parents: dict[str, str] = {}
    links: dict[tuple[str, type[Model]], Any] = {}
    ways_back: dict[str, str] = {}
    for path in index.watched_paths:
        for before, model, step in steps(index.model, path):
            fields[before, model] |= {step.name} if step.concrete else set()
            if step.many_to_many:
                links[f"{before}__{step.name}".lstrip("_"), model] = step
            elif step.is_relation and not step.concrete:
                after = f"{before}__{step.name}".lstrip("_")
                fields[after, step.related_model].add(step.field.name)
                ways_back[after] = step.field.name
                if not before and step.field.target_field.primary_key:
                    parents[after] = step.field.attname
    for (path, model), names in fields.items():
        attribute = parents.get(path) if path else "pk"
        _Rows(index, model, path, names, attribute, ways_back.get(path)).connect()
    for (path, model), step in links.items():
        _Links(_Rows(index, model, path.rpartition("__")[0]), path, step).connect()


def _on_touch(sender: Index, pks: Iterable[Any], paths: Iterable[str], **_: Any) -> None:
    record(sender, pks, paths)


@dataclass(eq=False)
class _Rows:
    """The rows of `model` that the indexed model reaches by `path`."""

    index: Index
    model: type[Model]
    path: str
    fields: set[str] = field(default_factory=set)
    attribute: str | None = None
    """Where each of them has the key of its one indexed row, if it does."""
    way_back: str | None = None
    """The field with which each of them points back along the path, if it does."""

    def connect(self) -> None:
        # Signals name a proxy or a child class as their sender.
        for model in (self.model, *_subclasses(self.model)):
            signals.pre_save.connect(self.before_save, model, weak=False)
            signals.post_save.connect(self.after_save, model, weak=False)
            signals.pre_delete.connect(self.before_delete, model, weak=False)
            bulk_write.connect(self.on_bulk_write, model, weak=False)

    def before_save(self, instance: Model, update_fields: Any, **_: Any) -> None:
        """A comment may be leaving its row, and a label that many rows have may be renamed."""
        if not self.path or instance.pk is None or not self._paths(update_fields):
            return
        stored = self.model._base_manager.filter(pk=instance.pk)
        if self.attribute:
            self.on_bulk_write(stored, update_fields)
        else:
            fields = [f for f in self.model._meta.concrete_fields if f.name in self.fields]
            before = stored.values(*(each.attname for each in fields)).first()
            if names := [
                f.name
                for f in fields
                if before and before[f.attname] != getattr(instance, f.attname)
            ]:
                self.touch_now_and_later([instance.pk], self._paths(names))

    def after_save(self, instance: Model, created: bool, update_fields: Any, **_: Any) -> None:
        if self.attribute and (changed := self._paths(update_fields)):
            record(self.index, [getattr(instance, self.attribute)], changed)
        elif created:
            self.touch([instance.pk], [self.path])

    def before_delete(self, instance: Model, **_: Any) -> None:
        if self.attribute:
            record(self.index, [getattr(instance, self.attribute)], [self.path])
        else:
            self.touch([instance.pk], [self.path])

    def on_bulk_write(self, rows: QuerySet[Any], fields: Collection[str] | None, **_: Any) -> None:
        if not (changed := self._paths(fields)):
            return
        if self.attribute:
            record(self.index, rows.order_by().values_list(self.attribute, flat=True), changed)
        else:
            self.touch_now_and_later(list(rows.values_list("pk", flat=True)), changed)

    def touch(self, pks: Iterable[Any], changed: Collection[str]) -> None:
        if self.path:
            reached = self.index.model._base_manager.filter(**{f"{self.path}__pk__in": pks})
            pks = reached.order_by().values_list("pk", flat=True)
        record(self.index, pks, changed)

    def touch_now_and_later(self, pks: list[Any], changed: Collection[str]) -> None:
        """Until a rename commits, others may give the old name to rows that it has not seen."""
        self.touch(pks, changed)
        transaction.on_commit(lambda: self.touch(pks, changed))

    def _paths(self, names: Collection[str] | None) -> Collection[str]:
        """What a write to these fields, or to all, may change of the indexed rows."""
        if names is None:
            return [self.path]
        read = {self.model._meta.get_field(name).name for name in names} & self.fields
        if self.way_back in read:
            return [self.path]
        return [f"{self.path}__{name}" if self.path else name for name in read]


class _Links:
    """The link table of a many-to-many field, with `near` the side towards the indexed model."""

    def __init__(self, near: _Rows, path: str, step: Any) -> None:
        self.near, self.changed = near, [path]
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
            self.near.touch([instance.pk], self.changed)
        elif pk_set:
            self.near.touch(pk_set, self.changed)
        else:
            self.on_bulk_write(self.table._base_manager.filter(**{self.far_end: instance}))

    def on_link(self, instance: Model, **_: Any) -> None:
        self.on_bulk_write(self.table._base_manager.filter(pk=instance.pk))

    def on_bulk_write(self, rows: QuerySet[Any], **_: Any) -> None:
        self.near.touch(rows.values_list(self.near_end, flat=True), self.changed)


def _subclasses(model: type[Model]) -> list[type[Model]]:
    return [each for child in model.__subclasses__() for each in (child, *_subclasses(child))]

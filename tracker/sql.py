"""Queries that are compiled once, and bulk writes.

Building a queryset and compiling it takes several times longer than a search. So each read that a
keystroke makes is `prepared`: written with the ORM, but compiled once, with slots for arguments.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import count, islice
from typing import Any, Generic, ParamSpec

import orjson
from django.contrib.sessions.models import Session
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models import (
    CharField,
    Expression,
    F,
    ForeignKey,
    Model,
    Q,
    QuerySet,
    TextField,
    Value,
)
from django.db.models.fields import json
from django.db.models.functions import Concat, Left, Lower
from django.db.models.lookups import In
from more_itertools import map_reduce

from search.tracking import announce, announcing_inserts
from tracker import permissions
from tracker.models import Comment, Item, Label, Project, Role, Status, User

P = ParamSpec("P")
Rows = QuerySet[Any, Any]
TOKEN = ("last_used", "expires", "is_read_only", "is_limited")
LABEL_LOOK = ("name", "colour", "description")
MOST_COMMENTS = 200  # That a keystroke reads for its snippets.
_STORED_AS_GIVEN = (CharField, TextField, ForeignKey, models.IntegerField, models.BooleanField)


class _Slot(Expression):
    """Stands for an argument. It is its own parameter, so that its place among them is known."""

    def __init__(self, position: int) -> None:
        super().__init__(models.BigIntegerField())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


class prepared(Generic[P]):
    """Turns a function that builds a `values_list` into one that returns its rows.

    Each argument is a number, a text, a moment or a list of ids, which the function may only pass
    on to a filter; or None or a tuple, which it may use as it likes.
    """

    def __init__(self, build: Callable[P, Rows]) -> None:
        self.build = build
        self._compile = lru_cache(maxsize=64)(self._compile)  # type: ignore[method-assign]

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> list[Any]:
        shape: list[Any] = []
        values: list[Any] = []
        for argument in arguments:
            if isinstance(argument, list):
                if not argument:
                    return []
                # Padded to a power of two, so that a few statements serve every length.
                size = 1 << (len(argument) - 1).bit_length()
                values += argument + argument[-1:] * (size - len(argument))
                shape.append(size)
            elif argument is None or isinstance(argument, tuple):
                shape.append(argument)
            else:
                is_moment = isinstance(argument, datetime)
                adapt = connection.ops.adapt_datetimefield_value
                values.append(adapt(argument) if is_moment else argument)  # type: ignore[arg-type]
                shape.append(0)
        statement, slots, compiler, converters = self._compile(tuple(shape))
        parameters = [values[each.position] if type(each) is _Slot else each for each in slots]
        with connection.cursor() as cursor:
            cursor.execute(statement, parameters)
            rows = cursor.fetchall()
        return list(compiler.apply_converters(rows, converters)) if converters else rows

    def _compile(self, shape: tuple[Any, ...]) -> tuple[str, Sequence[Any], Any, Any]:
        slots = map(_Slot, count())
        arguments: Any = [
            (list(islice(slots, each)) if each else next(slots)) if isinstance(each, int) else each
            for each in shape
        ]
        compiler = self.build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)  # type: ignore[call-arg]
        statement, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        return statement, parameters, compiler, converters


@models.JSONField.register_lookup
class HasKey(json.HasKey):
    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        """On SQLite 3.40, Django's own finds `größe` only where it is stored with escapes."""
        column, parameters = self.process_lhs(compiler, connection)
        return f"EXISTS (SELECT 1 FROM JSON_EACH({column}) WHERE key = %s)", (*parameters, self.rhs)


class JSONList(models.Func):
    """A subquery's rows as one JSON array. PostgreSQL gives None for no rows."""

    function, output_field = "JSON_GROUP_ARRAY", models.JSONField()

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSONB_AGG", **extra)


def of_items(pks: list[int]) -> In:
    """`item__in` would insist on numbers in place of slots."""
    return In(F("item"), pks)


@prepared
def projects(reader: permissions.Reader) -> Rows:
    """Each project that the reader sees: its key, and if it is public, theirs, or takes reports."""
    member = permissions.has_role(reader, "pk")
    reporter = permissions.has_role(reader, "pk", Role.REPORTER)
    visible = Project.objects.filter(permissions.sees_project(reader))
    roles = visible.annotate(member=member, reporter=reporter)
    return roles.values_list("key", "is_public", "member", "reporter")


@prepared
def reports(user: int, projects: list[str]) -> Rows:
    items = Item.objects.filter(In(F("project__key"), projects), reporter=user)
    return items.values_list("pk")


@prepared
def projects_called(reader: permissions.Reader, name: str) -> Rows:
    """By key or by name, given in lower case."""
    visible = Project.objects.filter(permissions.sees_project(reader))
    named = visible.alias(by_key=Lower("key"), by_name=Lower("name"))
    return named.filter(Q(by_key=name) | Q(by_name=name)).values_list("key")


@prepared
def people_called(name: str) -> Rows:
    """By first, last or full name, given in lower case."""
    first, last = Lower("first_name"), Lower("last_name")
    people = User.objects.exclude(first_name="", last_name="")
    named = people.alias(first=first, last=last, full=Concat(first, Value(" "), last))
    return named.filter(Q(first=name) | Q(last=name) | Q(full=name)).values_list("username")


@prepared
def item_columns(reader: permissions.Reader, pks: list[int], paths: tuple[str, ...]) -> Rows:
    items = Item.objects.filter(permissions.sees_item(reader), pk__in=pks)
    return items.values_list("pk", "project__key", "number", *paths)


@prepared
def labels_of(pks: list[int], columns: tuple[str, ...]) -> Rows:
    links = Item.labels.through.objects.filter(of_items(pks))
    return links.values_list("item", *(f"label__{column}" for column in columns))


@prepared
def styled_labels(reader: permissions.Reader, names: list[str]) -> Rows:
    styled = Label.objects.filter(In(F("name"), names)).exclude(colour="", description="")
    seen = styled.filter(permissions.sees_label(reader)).order_by("-pk")
    return seen.values_list(*LABEL_LOOK)


@prepared
def linked(pks: list[int], link: tuple[Any, str, str]) -> Rows:
    table, near, far = link
    return table.objects.filter(In(F(near), pks)).values_list(near, far)


@prepared
def open_blockers(reader: permissions.Reader, pks: list[int] | None) -> Rows:
    """These items or all, each once for every open item that the reader sees blocking it."""
    links = Item.blocks.through.objects.filter(permissions.sees_item(reader, "from_item__"))
    chosen = links if pks is None else links.filter(In(F("to_item"), pks))
    return chosen.exclude(from_item__status=Status.CLOSED).values_list("to_item")


@prepared
def comment_starts(pks: list[int], length: int) -> Rows:
    comments = Comment.objects.filter(of_items(pks)).order_by("item_id", "pk")
    starts = comments.values_list("item", "author__username", Left("body", length))
    return starts[:MOST_COMMENTS]


@prepared
def session_data(key: str, now: datetime) -> Rows:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")


@prepared
def active_user(pk: int) -> Rows:
    return User.objects.filter(pk=pk, is_active=True).values_list()


@prepared
def token_holder(digest: str) -> Rows:
    """A token's `TOKEN` columns, and then its user's."""
    columns = (field.attname for field in User._meta.concrete_fields)
    holder = User.objects.filter(tokens__digest=digest, is_active=True)
    return holder.values_list(*(f"tokens__{name}" for name in TOKEN), *columns)


def insert(model: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """Like `bulk_create`, which takes several times longer since it builds SQL for every row.

    The rows all have the same columns. It sends `bulk_write`, so call it in a transaction.
    """
    if not rows:
        return
    fields = [
        f for f in model._meta.local_concrete_fields if f.attname in rows[0] or f.has_default()
    ]
    columns = ", ".join(_quoted(field.column) for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {_quoted(model._meta.db_table)} ({columns}) VALUES ({slots})"
    with announcing_inserts(model):
        _execute(statement, fields, rows)


def update(model: type[Model], rows: Mapping[int, Mapping[str, Any]]) -> None:
    """The same for `bulk_update`. Each row, under its id, has the columns that it is to get."""
    for names, pks in map_reduce(rows, lambda pk: tuple(rows[pk])).items():
        fields: list[Any] = [*map(model._meta.get_field, names)]
        columns = ", ".join(f"{_quoted(field.column)} = %s" for field in fields)
        statement = f"UPDATE {_quoted(model._meta.db_table)} SET {columns} WHERE id = %s"
        _execute(statement, [*fields, model._meta.pk], [{**rows[pk], "id": pk} for pk in pks])
        announce(model, pks, [field.name for field in fields])


def _quoted(name: str | None) -> str:
    return connection.ops.quote_name(str(name))


def _as_json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value, default=list).decode()


def _execute(statement: str, fields: Sequence[Any], rows: Sequence[Mapping[str, Any]]) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    values: list[list[Any]] = []
    for field in fields:
        given = (
            row[field.attname] if field.attname in row else field.get_default() for row in rows
        )
        if isinstance(field, models.JSONField):
            values.append([*map(_as_json, given)])
        elif isinstance(field, models.DateTimeField):
            values.append([*map(database.ops.adapt_datetimefield_value, given)])
        elif isinstance(field, _STORED_AS_GIVEN):
            values.append([*given])
        else:
            values.append([field.get_db_prep_save(each, database) for each in given])
    with database.cursor() as cursor:
        cursor.executemany(statement, list(zip(*values, strict=True)))


@contextmanager
def without_waiting() -> Iterator[None]:
    """Within, a write fails at once while SQLite has another writer."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        [[usual]] = cursor.execute("PRAGMA busy_timeout").fetchall()
        cursor.execute("PRAGMA busy_timeout=0")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")


def take_turn(purpose: str) -> None:
    """Keep others with this purpose waiting until the transaction ends.

    That makes a check safe to act on. SQLite has one writer at a time anyway.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"flyswat {purpose}"])

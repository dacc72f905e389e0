"""The only SQL that bypasses the ORM's usual path, for the reads that every keystroke makes.

Building a queryset and compiling it takes several times longer than a search. A `prepared` query
is written with the ORM like any other, but compiled once, with slots where its arguments go.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import count, islice
from typing import Any, Generic, ParamSpec

from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models import Expression, QuerySet

from tracker import permissions
from tracker.models import Project

P = ParamSpec("P")


class _Slot(Expression):
    """Stands for an argument. It is its own parameter, so that its place among them is known."""

    def __init__(self, position: int) -> None:
        super().__init__(models.BigIntegerField())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class prepared(Generic[P]):
    """Turns a function that builds a `values_list` into one that returns its rows.

    Each argument is a number, a text, a moment or a list of ids, which the function may only pass
    on to a filter; or None, which it may test for.
    """

    def __init__(self, build: Callable[P, QuerySet[Any, Any]]) -> None:
        self.build = build
        self._compile = lru_cache(maxsize=64)(self._compile)  # type: ignore[method-assign]

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> list[Sequence[Any]]:
        shape: list[int | bool | None] = []
        values: list[Any] = []
        for argument in arguments:
            if isinstance(argument, list):
                if not argument:
                    return []
                # Padded to a power of two, so that a few statements serve every length.
                size = 1 << (len(argument) - 1).bit_length()
                values += argument + argument[-1:] * (size - len(argument))
                shape.append(size)
            elif argument is None:
                shape.append(None)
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

    def _compile(self, shape: tuple[int | None, ...]) -> tuple[str, Sequence[Any], Any, Any]:
        slots = map(_Slot, count())
        arguments: Any = [
            None if size is None else list(islice(slots, size)) if size else next(slots)
            for size in shape
        ]
        compiler = self.build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)  # type: ignore[call-arg]
        statement, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        return statement, parameters, compiler, converters


@prepared
def projects(reader: permissions.Reader) -> QuerySet[Any, Any]:
    """The key of each project that the reader sees, and whether they are a member."""
    visible = Project.objects.filter(permissions.sees_project(reader))
    return visible.values_list("key", permissions.is_member(reader, "pk"))

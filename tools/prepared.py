"""Compiling the ORM's SQL once, for the few statements that every turn or poll makes.

Django takes about ten times as long to build a simple query as the database takes to answer it.
Only the SQL is kept, never a result. Everywhere else, use the ORM as usual.
"""

import inspect
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, JSONField, Model, QuerySet, Value
from django.db.models.query import ModelIterable
from django.db.models.sql import UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class Slot(Expression):
    """Stands for an argument while the SQL is compiled."""

    def __init__(self, position: int, column: "Field[Any, Any] | None" = None) -> None:
        super().__init__(output_field=Field())
        self.position, self.column = position, column

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)

    def fill(self, arguments: tuple[Any, ...], connection: Any) -> Any:
        value = arguments[self.position]
        if self.column:
            return _stored_value(self.column, value, connection)
        if isinstance(value, (str, int)):
            return value
        if isinstance(value, datetime):
            return connection.ops.adapt_datetimefield_value(value)
        return Value(value).output_field.get_db_prep_value(value, connection)


class Prepared(Generic[Arguments, Row]):
    """Decorates a function that returns a queryset of whole rows, or of `values_list` tuples.

    The function is called with stand-ins, so it may only hand its arguments to filters. They are
    given by position, as plain values: a key in place of a model, and never None.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self._build: Callable[..., QuerySet[Any, Row]] = build
        self._arity = len(inspect.signature(build).parameters)
        self._updates: dict[tuple[str, ...], tuple[str, Any]] = {}

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> list[Row]:
        statement, compiler, converters, model = self._select
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            _execute(cursor, statement, arguments)
            rows = cursor.fetchall()
        if converters:
            rows = map(tuple, compiler.apply_converters(rows, converters))
        return [model.from_db(DEFAULT_DB_ALIAS, None, row) if model else row for row in rows]

    def first(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Row | None:
        return next(iter(self(*arguments, **_)), None)

    def update(self, *arguments: Any, **changes: Any) -> int:
        """Set columns to plain values, and return the number of rows that matched."""
        names = tuple(changes)
        if names not in self._updates:
            rows = self._queryset()
            query: Any = rows.query.chain(UpdateQuery)
            fields = enumerate(map(rows.model._meta.get_field, names), start=self._arity)
            query.add_update_values({field.name: Slot(at, field) for at, field in fields})
            self._updates[names] = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            _execute(cursor, self._updates[names], (*arguments, *changes.values()))
            return int(cursor.rowcount)

    def _queryset(self) -> QuerySet[Any, Row]:
        return self._build(*map(Slot, range(self._arity)))

    @cached_property
    def _select(self) -> tuple[tuple[str, Any], Any, Any, Any]:
        rows = self._queryset()
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        statement = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        model = rows.model if rows._iterable_class is ModelIterable else None
        return statement, compiler, converters, model


def insert(row: Model, *, unless_present: bool = False) -> None:
    """Store a new row, with no signals and no `auto_now`. The row learns its id."""
    sql, fields = _insert_statement(type(row), unless_present)
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(sql, stored_values(row, fields, connection))
        if row._meta.auto_field:
            [(row.pk,)] = cursor.fetchall() or [(None,)]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_sql(model: type[Model]) -> tuple[str, list[Any]]:
    """The statement for one row, and the fields whose values it takes."""
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({marks})', fields


def stored_values(row: Model, fields: Iterable[Any], connection: Any) -> list[Any]:
    return [_stored_value(field, getattr(row, field.attname), connection) for field in fields]


def _stored_value(field: "Field[Any, Any]", value: Any, connection: Any) -> Any:
    """The value must already be of its field's type."""
    if value is None or (type(value) in (int, str, bool) and not isinstance(field, JSONField)):
        return value
    return field.get_db_prep_value(value, connection, prepared=True)


@cache
def _insert_statement(model: type[Model], unless_present: bool) -> tuple[str, list[Any]]:
    sql, fields = insert_sql(model)
    if unless_present:
        sql += " ON CONFLICT DO NOTHING"
    if key := model._meta.auto_field:
        sql += f' RETURNING "{key.column}"'
    return sql, fields


def _execute(cursor: Any, statement: tuple[str, Any], arguments: tuple[Any, ...]) -> None:
    sql, parameters = statement
    cursor.execute(
        sql,
        [each.fill(arguments, cursor.db) if type(each) is Slot else each for each in parameters],
    )

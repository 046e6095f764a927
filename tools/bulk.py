"""Writing many rows with one prepared statement.

The ORM compiles each value of a bulk write separately, which is nearly half of a large import's
work, and is done under SQLite's write lock.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from tools.prepared import insert_sql, stored_values


def insert_rows(model: type[Model], rows: Iterable[Model]) -> None:
    """The rows do not learn their ids."""
    _execute(*insert_sql(model), rows)


def update_rows(model: type[Model], rows: Iterable[Model], names: set[str]) -> None:
    fields = [field for field in model._meta.concrete_fields if field.name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    key = model._meta.pk
    sql = f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "{key.column}" = %s'
    _execute(sql, [*fields, key], rows)


def _execute(sql: str, fields: Sequence[Any], rows: Iterable[Model]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [stored_values(row, fields, connection) for row in rows]
    with connection.cursor() as cursor:
        cursor.executemany(sql, values)

"""Reading and writing many rows for each look, where building ORM queries would cost more than the matching."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
import psycopg
from django.db import connection, models
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types.json import Jsonb

Row = TypeVar("Row", bound=models.Model)

_ENCODER = msgspec.json.Encoder(enc_hook=lambda number: number.item())


class _JsonLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> Any:
        return msgspec.json.decode(data[1:])  # The first byte is the format's version.


def rows(query: str, *values: object) -> list[Any]:
    with connection.wrap_database_errors, _cursor() as cursor:
        return cursor.execute(query, values, binary=True).fetchall()


def load(model: type[Row], fields: Sequence[str], where: str, *values: object) -> list[Row]:
    """The fields that are not named are deferred."""
    names = _in_order(model, tuple(fields))
    query = f"SELECT {', '.join(map(connection.ops.quote_name, names))} FROM {model._meta.db_table} WHERE {where}"
    return [model.from_db(connection.alias, names, row) for row in rows(query, *values)]


def insert_new(objects: Sequence[models.Model]) -> None:
    """Rows that are already there stay as they are."""
    if objects:
        meta = objects[0]._meta
        fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
        columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
        _for_each(f"INSERT INTO {meta.db_table} ({columns}) VALUES ({places}) ON CONFLICT DO NOTHING", objects, fields)


def update(objects: Sequence[models.Model], names: Sequence[str]) -> None:
    if objects:
        meta = objects[0]._meta
        fields: list[Any] = [meta.get_field(name) for name in names]
        changes = ", ".join(f'"{field.column}" = %s' for field in fields)
        _for_each(f"UPDATE {meta.db_table} SET {changes} WHERE id = %s", objects, [*fields, meta.pk])


def _for_each(statement: str, objects: Sequence[models.Model], fields: Sequence[Any]) -> None:
    columns = [(field.attname, isinstance(field, models.JSONField)) for field in fields]
    values = [[_json(row[name]) if is_json else row[name] for name, is_json in columns] for row in map(vars, objects)]
    with connection.wrap_database_errors, _cursor() as cursor:
        cursor.executemany(statement, values)


def _json(value: object) -> Jsonb | None:
    return None if value is None else Jsonb(value, _ENCODER.encode)


@cache
def _in_order(model: type[models.Model], wanted: tuple[str, ...]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if field.primary_key or field.attname in wanted]


def _cursor() -> psycopg.Cursor[Any]:
    """On Django's connection, and so inside its transaction."""
    connection.ensure_connection()
    cursor = psycopg.Cursor(connection.connection)
    cursor.adapters.register_loader("jsonb", _JsonLoader)
    return cursor

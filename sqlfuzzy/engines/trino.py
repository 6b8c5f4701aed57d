"""Trino's catalogs, types and errors, its limit on a statement's length, and its way to cancel."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import sqlalchemy as sa
from trino import exceptions

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.database import Database, Row, kind_by_name
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.urls import without_secrets
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, InputError, SqlfuzzyError

# Half of query.max-length's default, in characters.
LONGEST_INSERT = 500_000
_KINDS: dict[str, Kind] = {
    r"(tiny|small|big)int|integer|decimal\(\d+, ?0\)": "integer",
    r"double|decimal.*": "number",
    r"real": "float",
    r"boolean": "boolean",
    r"(var)?char(\(\d+\))?|uuid|ipaddress": "text",
    r"date": "date",
    r"timestamp.*": "timestamp",
    r"time.*": "time",
}
_LOST_WORKER = {
    "NO_NODES_AVAILABLE",
    "PAGE_TRANSPORT_ERROR",
    "PAGE_TRANSPORT_TIMEOUT",
    "REMOTE_HOST_GONE",
    "REMOTE_TASK_ERROR",
    "REMOTE_TASK_MISMATCH",
    "SERVER_SHUTTING_DOWN",
    "TOO_MANY_REQUESTS_FAILED",
}
# These come from the user's values or SQL.
_BAD_VALUE = {"DIVISION_BY_ZERO", "INVALID_CAST_ARGUMENT", "INVALID_FUNCTION_ARGUMENT", "NUMERIC_VALUE_OUT_OF_RANGE"}


class TrinoDatabase(AlchemyDatabase):
    describe_table = Database.describe_table

    def _set_up(self) -> None:
        self._cursor: Any = None
        sa.event.listen(self.connection, "before_cursor_execute", self._note_cursor)
        super()._set_up()
        driver = cast(Any, self.connection.connection.driver_connection)
        self._home = tuple(self.place or (driver.catalog, driver.schema))
        # In full, because a later command or a view may be read from another schema.
        self.schema = self._in_full(self.schema)
        self.source_schema = tuple(filter(None, self._home))

    def _in_full(self, schema: tuple[str, ...]) -> tuple[str, ...]:
        full = (*self._home[: 2 - len(schema)], *schema)
        if len(schema) > 2 or not all(full):
            raise InputError(
                "Name a catalog and a schema: trino://user@host/catalog/schema, or --schema catalog.schema."
            )
        return tuple(part.lower() for part in full)

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(*self._in_full(schema)))]

    def visible_tables(self) -> list[str]:
        return super().visible_tables() if all(self._home) else []

    def describe(self, relation: Sql) -> list[Column]:
        return [Column(name, kind_by_name(type_name, _KINDS)) for name, type_name, *_ in self._description(relation)]

    def insert(self, table: Ident, rows: Iterable[Row]) -> None:
        batch: list[Row] = []
        length = 0
        for row in rows:
            size = len(self.render.row(row)) + len("),\n(")
            if batch and length + size > LONGEST_INSERT:
                super().insert(table, batch)
                batch, length = [], 0
            batch.append(row)
            length += size
        super().insert(table, batch)

    def stop_signed(self, name: str) -> None:
        """Trino goes on with a killed client's query for minutes. A run's statements all name its tables."""
        with suppress(DatabaseError):  # it has just ended, or this account may not
            for (query,) in self._fetch(self.render.sql.signed(name)):
                self._execute(self.render.sql.cancel(query))

    def _note_cursor(self, connection: sa.Connection, cursor: Any, *statement: Any) -> None:
        self._cursor = cursor

    def _can_cancel(self) -> bool:
        return True

    def _cancel(self) -> None:
        with suppress(exceptions.Error, exceptions.HttpError):  # the query may have just ended
            self._cursor.cancel()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        with super()._translated():
            try:
                yield
            except sa.exc.DBAPIError as error:
                raise self._explained(error.orig or error) from None
            except (exceptions.Error, exceptions.HttpError) as error:
                raise self._explained(error) from None

    def _explained(self, error: BaseException) -> SqlfuzzyError:
        url = self.connection.engine.url
        if not isinstance(error, exceptions.TrinoQueryError):
            return DatabaseError(without_secrets(f"Cannot reach Trino at {url}: {error}", url))
        words = without_secrets(error.message, url)
        if error.error_name in _LOST_WORKER:
            return DatabaseError(f"Trino lost a worker, or has none. Try again once it is back. Trino says: {words}")
        return (InputError if error.error_name in _BAD_VALUE else DatabaseError)(words)


DATABASE = TrinoDatabase

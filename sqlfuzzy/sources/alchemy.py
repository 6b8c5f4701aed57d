"""SQLAlchemy's URLs, Engines and Connections."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.database import Database, alchemy, urls
from sqlfuzzy.errors import InputError
from sqlfuzzy.sources import Source, locate
from sqlfuzzy.sources.embedded import borrowed

_EMBEDDED = ("duckdb", "sqlite")


def through_sqlalchemy(source: Any, schema: str | None) -> Source:
    if isinstance(source, str):
        url = urls.parse(source)
        if url.get_backend_name() in _EMBEDDED and "uri" not in url.query:
            if not url.database or url.database == ":memory:":
                raise InputError("The URL names no file. Write duckdb:///FILE or sqlite:///FILE.")
            return locate(Path(url.database), None, schema)
        source = urls.engine_for(url)
    return (Embedded if source.dialect.name in _EMBEDDED else Server)(source, schema)


class Server(Source):
    def __init__(self, given: sa.Engine | sa.Connection, schema: str | None) -> None:
        super().__init__(schema)
        self._engine = given.engine
        self._lent = given if isinstance(given, sa.Connection) else None

    def _connect(self, *, write: bool, create: bool) -> Database:
        beside = None if self._lent is None or self._lent.closed else self._lent
        return alchemy.connect(self._engine, self.schema, beside)


class Embedded(Source):
    """An Engine or a Connection to SQLite or DuckDB, which we reach through the driver's connection inside it."""

    def __init__(self, given: sa.Engine | sa.Connection, schema: str | None) -> None:
        super().__init__(schema)
        self._given = given

    def _connect(self, *, write: bool, create: bool) -> Database:
        given = self._given
        with ExitStack() as cleanup:
            lent = isinstance(given, sa.Connection) and not given.closed
            pooled = given.connection if isinstance(given, sa.Connection) and lent else given.engine.raw_connection()
            driver: Any = pooled.driver_connection
            if not lent:
                if getattr(driver, "in_transaction", False):
                    # The pool shares this one with the caller, and would roll it back as it took it back.
                    self._held = pooled
                    raise InputError("The Engine's connection has an open transaction. Commit it or roll it back.")
                cleanup.callback(pooled.close)
            db = borrowed(driver, self.schema)
            cleanup.enter_context(db.cleanup)
            db.cleanup = cleanup.pop_all()
            return db

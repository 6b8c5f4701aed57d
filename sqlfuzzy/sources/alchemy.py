"""SQLAlchemy's URLs, Engines and Connections."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines import alchemy, urls
from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.embedded import borrowed
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.sources.source import Source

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
        self._like: sa.Connection | alchemy.Place = given if isinstance(given, sa.Connection) else None

    def _connect(self, *, write: bool, create: bool) -> Database:
        db = alchemy.connect(self._engine, self.schema, self._like)
        self._like = db.place  # the run may be read after the lent connection has closed
        return db


class Embedded(Source):
    """An Engine or a Connection to SQLite or DuckDB, which we reach through the driver's connection inside it."""

    def __init__(self, given: sa.Engine | sa.Connection, schema: str | None) -> None:
        super().__init__(schema)
        self._given = given

    def _connect(self, *, write: bool, create: bool) -> Database:
        given = self._given
        with ExitStack() as cleanup:
            if isinstance(given, sa.Connection) and not given.closed:
                driver = given.connection.driver_connection
            elif isinstance(pool := given.engine.pool, sa.StaticPool):
                # The caller may be using its one connection, which it would roll back as it took it back from us.
                driver = pool.connection.driver_connection
            else:
                driver = cleanup.enter_context(closing(pool.connect())).driver_connection
            db = borrowed(driver, self.schema)
            cleanup.enter_context(db.cleanup)
            db.cleanup = cleanup.pop_all()
            return db

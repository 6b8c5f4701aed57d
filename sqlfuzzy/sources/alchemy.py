"""SQLAlchemy's URLs, Engines and Connections."""

from contextlib import ExitStack, closing
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines import alchemy, urls
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.registry import EMBEDDED, database_class
from sqlfuzzy.sources.source import Source


def alchemy_source(source: Any, schema: str | None) -> Source:
    """Returns the source for a URL, an Engine or a Connection."""
    if isinstance(source, str):
        source = alchemy.create_engine(urls.parse(source))
    return EmbeddedEngine(source, schema) if source.dialect.name in EMBEDDED else Server(source, schema)


class Server(Source):
    """A server, which each call reaches on a new connection."""

    def __init__(self, given: sa.Engine | sa.Connection, schema: str | None) -> None:
        super().__init__(schema)
        self._engine = given.engine
        self._like: sa.Connection | alchemy.Place = given if isinstance(given, sa.Connection) else None

    def _connect(self, *, write: bool, create: bool) -> Database:
        db = alchemy.connect(self._engine, self.schema, self._like)
        self._like = db.place  # the run may be read after the lent connection has closed
        return db


class EmbeddedEngine(Source):
    """An Engine or a Connection to an embedded engine, which we reach through the driver's connection inside it."""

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
            db: Database = database_class(given.dialect.name).borrow(driver, self.schema)
            cleanup.enter_context(db.cleanup)
            db.cleanup = cleanup.pop_all()
            return db

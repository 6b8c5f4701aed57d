"""DuckDB's own files and connections."""

from pathlib import Path

import duckdb

from sqlfuzzy.database import Database
from sqlfuzzy.database.duck import DuckDatabase
from sqlfuzzy.sources import Source


class DuckFile(Source):
    def __init__(self, path: Path, schema: str | None) -> None:
        super().__init__(schema)
        self.path = path.resolve()

    def _connect(self, *, write: bool, create: bool) -> Database:
        return DuckDatabase.open(self.path, self.schema, write=write)


class LentDuck(Source):
    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: str | None) -> None:
        super().__init__(schema)
        self.connection = connection

    def _connect(self, *, write: bool, create: bool) -> Database:
        return DuckDatabase.beside(self.connection, self.schema)

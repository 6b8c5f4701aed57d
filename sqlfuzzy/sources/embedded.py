"""The files and the connections of DuckDB and SQLite."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.source import PathLike, Source


class DatabaseFile(Source):
    """Its runs are in the file itself, or in a workspace of the same format, to which it is attached read-only."""

    def __init__(self, path: Path, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(schema)
        self.path = path.resolve()
        self.workspace = self.path if workspace is None else Path(workspace).expanduser().resolve()
        self.data_file = None if self.workspace == self.path else str(self.path)
        self._created = False

    @abstractmethod
    def _open(self, path: Path, *, write: bool, source: Path | None) -> Database: ...

    def _connect(self, *, write: bool, create: bool) -> Database:
        self._created = self.data_file is not None and not self.workspace.exists()
        if self._created and not create:
            raise InputError(f"There is no run of {self.path.name}: {self.workspace} does not exist. Mine it first.")
        try:
            return self._open(self.workspace, write=write, source=self.path if self.data_file else None)
        except BaseException:
            self._discard()
            raise

    def _discard(self) -> None:
        if self._created:
            self.workspace.unlink(missing_ok=True)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with closing(self._open(self.path, write=False, source=None)) as db:
            yield db


class DuckFile(DatabaseFile):
    def _open(self, path: Path, *, write: bool, source: Path | None) -> Database:
        from sqlfuzzy.engines.duckdb import DuckDatabase

        return DuckDatabase.open(path, self.schema, write=write, source=source)


class SqliteFile(DatabaseFile):
    def _open(self, path: Path, *, write: bool, source: Path | None) -> Database:
        from sqlfuzzy.engines.sqlite import SqliteDatabase

        return SqliteDatabase.open(path, self.schema, source=source)


class Lent(Source):
    def __init__(self, connection: object, schema: str | None) -> None:
        super().__init__(schema)
        self.connection = connection

    def _connect(self, *, write: bool, create: bool) -> Database:
        return borrowed(self.connection, self.schema)


def borrowed(connection: Any, schema: tuple[str, ...]) -> Database:
    import sqlite3

    if isinstance(connection, sqlite3.Connection):
        from sqlfuzzy.engines.sqlite import SqliteDatabase

        return SqliteDatabase.borrow(connection, schema)
    from sqlfuzzy.engines.duckdb import DuckDatabase

    return DuckDatabase.beside(connection, schema)

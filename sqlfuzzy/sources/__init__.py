"""What SOURCE means: the database that holds the runs, and the rows to mine."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from sqlfuzzy.catalog.swap import finish_broken_swaps
from sqlfuzzy.database import Database
from sqlfuzzy.errors import InputError
from sqlfuzzy.sources.relation import Relation, filtered, query_relation, table_relation

T = TypeVar("T")
PathLike = str | os.PathLike[str]
# What a run makes of a column, by its name: numbers, categories, or whichever its values suggest.
Uses = Callable[[str], Literal["number", "text", "auto"]]


class Source(ABC):
    """It holds no connection between calls, so a DuckDB file is not left locked."""

    data_file: str | None = None
    just_found: str | None = None  # a run that need not be looked up again while this connection is open

    def __init__(self, schema: str | None) -> None:
        self.schema = tuple(schema.split(".")) if schema else ()
        self._db: Database | None = None
        self._kept = False

    @abstractmethod
    def _connect(self, *, write: bool, create: bool) -> Database: ...

    def _discard(self) -> None:  # noqa: B027
        """Removes a workspace that `_connect` created, after a failure."""

    def attempt(self, work: Callable[[], T], uses: Uses | None = None) -> T:
        """Does work that reads the rows. A data file does it again if a sample misled it.

        Without `uses`, any column may be read as text.
        """
        return work()

    def keep(self) -> None:
        """A run is whole, so its workspace stays whatever fails next."""
        self._kept = True

    @contextmanager
    def open(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        """The database. Inside another `open`, the same connection. Only `create` may make a workspace."""
        if self._db is not None:
            yield self._db
            return
        db = self._connect(write=write, create=create)
        try:
            try:
                finish_broken_swaps(db)
                self._db = db
                yield db
            finally:
                self._db = self.just_found = None
                db.close()
        except BaseException:
            if create and not self._kept:
                self._discard()
            raise

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A database that can read the rows, for commands that leave nothing behind."""
        with self.open() as db:
            yield db

    def relation(self, db: Database, table: str | None, query: str | None = None, where: str | None = None) -> Relation:
        if table is not None and query is not None:
            raise InputError("Give a TABLE or --query, not both.")
        relation = self._relation(db, table, query)
        return filtered(db, relation, where) if where else relation

    def _relation(self, db: Database, table: str | None, query: str | None) -> Relation:
        return table_relation(db, table) if query is None else query_relation(db, query)


def locate(source: object, workspace: PathLike | None = None, schema: str | None = None) -> Source:
    if isinstance(source, Source):
        return source
    if _is(source, "sqlalchemy", "URL"):
        source = source.render_as_string(hide_password=False)  # type: ignore[attr-defined]
    if isinstance(source, str) and (file := re.fullmatch(r"(?:duckdb|sqlite(?:\+pysqlite)?):///([^?]+)", source)):
        source = Path(file[1])
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not re.match(r"[\w+]+://", source)):
        return _file(Path(source).expanduser(), workspace, schema)
    if (database := _database(source, schema)) is None:
        from sqlfuzzy.sources.workspace import Frame

        return Frame(source, workspace, schema)
    if workspace is not None:
        raise InputError("--workspace is for files. For a server or a connection, name a place with --schema.")
    return database


def _file(path: Path, workspace: PathLike | None, schema: str | None) -> Source:
    try:
        with path.open("rb") as file:
            header = file.read(16)
    except OSError as error:
        # It may be a mistyped URL.
        shown = re.sub(r"(?is)(?<=..:).*(?=@)|(?:password|pwd)=.*", "***", str(path))
        raise InputError(f"Cannot read {shown}: {error.strerror}.") from None
    if header[8:12] == b"DUCK":
        from sqlfuzzy.sources.embedded import DuckFile

        return DuckFile(path, workspace, schema)
    if header == b"SQLite format 3\0":
        from sqlfuzzy.sources.embedded import SqliteFile

        return SqliteFile(path, workspace, schema)
    from sqlfuzzy.sources.workspace import DataFile

    return DataFile(path, workspace, schema)


def _database(source: object, schema: str | None) -> Source | None:
    if _is(source, "duckdb", "DuckDBPyConnection") or _is(source, "sqlite3", "Connection"):
        from sqlfuzzy.sources.embedded import Lent

        return Lent(source, schema)
    if isinstance(source, str) or _is(source, "sqlalchemy", "Engine") or _is(source, "sqlalchemy", "Connection"):
        from sqlfuzzy.sources.alchemy import through_sqlalchemy

        return through_sqlalchemy(source, schema)
    return None


def _is(source: object, module: str, kind: str) -> bool:
    """Without importing the module: whoever has such an object has done that."""
    return isinstance(source, getattr(sys.modules.get(module), kind, ()))

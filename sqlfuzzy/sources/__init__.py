"""What SOURCE means: the database that holds the runs, and the rows to mine."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlfuzzy.catalog import Catalog
from sqlfuzzy.database import Database
from sqlfuzzy.errors import InputError
from sqlfuzzy.sources.relation import Relation, filtered, query_relation, table_relation

PathLike = str | os.PathLike[str]


class Source(ABC):
    """It holds no connection between calls, so a DuckDB file is not left locked."""

    data_file: str | None = None

    def __init__(self, schema: str | None) -> None:
        self.schema = tuple(schema.split(".")) if schema else ()
        self._db: Database | None = None
        self._kept = False

    @abstractmethod
    def _connect(self, *, write: bool, create: bool) -> Database: ...

    def _discard(self) -> None:  # noqa: B027
        """Removes a workspace that `_connect` created, after a failure."""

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
                if swaps := Catalog(db).pending_swaps():
                    db.close()
                    db = self._connect(write=True, create=False)
                    for entry in swaps:
                        Catalog(db).swap(entry)
                self._db = db
                yield db
            finally:
                self._db = None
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
    import duckdb

    from sqlfuzzy.sources.duck import DuckFile, LentDuck
    from sqlfuzzy.sources.workspace import DataFile

    if isinstance(source, Source):
        return source
    if isinstance(source, duckdb.DuckDBPyConnection):
        return LentDuck(source, schema)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Cannot mine a {type(source).__name__}. Give a file, a URL, a connection or a data frame.")
    path = Path(source).expanduser()
    if _header(path)[8:12] == b"DUCK":
        return DuckFile(path, schema)
    return DataFile(path, workspace, schema)


def _header(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None

"""Data files and data frames, which are mined in a DuckDB workspace."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.duckdb import DuckDatabase
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.relation import Relation, filtered, query_relation
from sqlfuzzy.sources.source import PathLike, Source

T = TypeVar("T")


class Workspace(Source):
    """Rows that are in no database, and the DuckDB file for their runs. With no file, the runs are in memory."""

    def __init__(self, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(schema)
        self.workspace = None if workspace is None else Path(workspace).expanduser().resolve()
        self._memory: DuckDatabase | None = None
        self._created = False

    @abstractmethod
    def _rows(self, db: Database, table: str | None, sql: str) -> Relation:
        """`sql` is the text of the user's --query and --where."""

    def _connect(self, *, write: bool, create: bool) -> Database:
        self._created = self._memory is None if self.workspace is None else not self.workspace.exists()
        if self._created and not create:
            missing = f"{self.workspace} does not exist" if self.workspace else "it has no workspace"
            raise InputError(f"There is no run of {self.data_file or 'the data frame'}: {missing}. Mine it first.")
        if self.workspace is None:
            self._memory = self._memory or DuckDatabase.open(None, (), write=True)
            db = DuckDatabase.beside(self._memory.connection, self.schema)
        else:
            if not self._created and not _is_database(self.workspace):
                raise InputError(f"{self.workspace} is not a DuckDB file. Name another file with --workspace.")
            db = DuckDatabase.open(self.workspace, self.schema, write=write)
        if create and len(self.schema) == 1:
            db.run("sources/files/create_schema", name=Ident(*self.schema))
        return db

    def _discard(self) -> None:
        if self._created and self.workspace:
            self.workspace.unlink(missing_ok=True)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        db = DuckDatabase.open(None, (), write=True)
        try:
            yield db
        finally:
            db.close()

    def relation(self, db: Database, table: str | None, query: str | None = None, where: str | None = None) -> Relation:
        """TABLE names a sheet, so it may come with a query."""
        relation = replace(self._rows(db, table, f"{query or ''} {where or ''}"), in_order=True)
        if query is not None:
            relation = query_relation(db, query, relation)
        return filtered(db, relation, where) if where else relation


def _is_database(path: Path) -> bool:
    # Given a CSV, DuckDB would open a database in memory, and the run would be lost.
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"

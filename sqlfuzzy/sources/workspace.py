"""Data files and data frames, which are mined in a DuckDB workspace."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.duckdb import DuckDatabase
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.relation import Relation, filtered, query_relation
from sqlfuzzy.sources.source import PathLike, Source
from sqlfuzzy.sources.workspace_file import WorkspaceFile


class Workspace(Source):
    """Rows that are in no database, and the DuckDB file for their runs. With no file, the runs are in memory."""

    database_class = DuckDatabase

    def __init__(self, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(schema)
        self._workspace_file = None if workspace is None else WorkspaceFile(workspace, "duckdb")
        self.workspace = self._workspace_file.path if self._workspace_file else None
        self._memory: DuckDatabase | None = None

    @abstractmethod
    def _rows(self, db: Database, table: str | None) -> Relation:
        """Returns all the rows of the file, the sheet or the data frame."""

    def _paths(self) -> list[Path]:
        """Returns the files that hold the rows."""
        return []

    def _connect(self, *, write: bool, create: bool) -> Database:
        if file := self._workspace_file:
            max_mode = file.prepare(self.data_file, self._paths(), create=create)
            db = self.database_class.open(file.path, self.schema, write=write, max_mode=max_mode)
        elif self._memory or create:
            self._memory = self._memory or DuckDatabase.open(None, (), write=True)
            db = DuckDatabase.borrow(self._memory.connection, self.schema)
            db.is_in_memory = True
        else:
            raise InputError("There is no run of the data frame: it has no workspace. Mine it first.")
        if create and len(self.schema) == 1:
            db.run("sources/create_schema", name=Ident(*self.schema))
        return db

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with closing(DuckDatabase.open(None, (), write=True)) as db:
            yield db

    def relation(self, db: Database, table: str | None, query: str | None = None, where: str | None = None) -> Relation:
        """Here TABLE names a sheet, so it may come with a query."""
        relation = replace(self._rows(db, table), in_order=True)
        if query is not None:
            relation = query_relation(db, query, relation)
        return filtered(db, relation, where) if where else relation

"""Data files, which are mined in a DuckDB workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlfuzzy.database import Database
from sqlfuzzy.database.duck import DuckDatabase
from sqlfuzzy.errors import InputError
from sqlfuzzy.sources import PathLike, Source
from sqlfuzzy.sources.relation import Relation, query_relation


class DataFile(Source):
    def __init__(self, path: Path, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(schema)
        self.path = path.resolve()
        self.data_file = str(self.path)
        self.workspace = Path(workspace or f"{path.stem}.sqlfuzzy.duckdb").resolve()
        self._created = False

    def _connect(self, *, write: bool, create: bool) -> Database:
        self._created = not self.workspace.exists()
        if self._created and not create:
            raise InputError(f"There is no run of {self.path.name}: {self.workspace} does not exist. Mine it first.")
        return DuckDatabase.open(self.workspace, self.schema, write=write)

    def _discard(self) -> None:
        if self._created:
            self.workspace.unlink(missing_ok=True)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        db = DuckDatabase.open(None, (), write=True)
        try:
            yield db
        finally:
            db.close()

    def _relation(self, db: Database, table: str | None, query: str | None) -> Relation:
        from sqlfuzzy.sources.files import read_file

        relation = read_file(db, self.path, table)
        return relation if query is None else query_relation(db, query, relation)

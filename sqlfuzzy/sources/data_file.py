"""Data files and data frames as sources."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files import reader as files
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import PathLike, Uses
from sqlfuzzy.sources.workspace import Workspace

T = TypeVar("T")


class DataFile(Workspace):
    def __init__(self, path: Path, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(workspace or f"{files.stem(path)}.sqlfuzzy.duckdb", schema)
        # A link's own name tells the format.
        self.path = path.parent.resolve() / path.name
        self.data_file = str(path.resolve())
        self._whole = False
        self._uses: Uses | None = None

    def attempt(self, work: Callable[[], T], uses: Uses | None = None) -> T:
        """Each attempt trusts the sample less: first as to how numbers are spelled, then not at all."""
        self._uses = uses
        while True:
            try:
                return work()
            except InputError as error:
                if self._whole or not files.misled(error, self.path):
                    raise
                self._whole = self._uses is None
            finally:
                self._uses = None

    def _rows(self, db: Database, table: str | None, sql: str) -> Relation:
        return files.read_file(db, self.path, table, whole=self._whole, sql=sql, uses=self._uses)


class Frame(Workspace):
    """A pandas, Polars or Arrow table."""

    def __init__(self, source: object, workspace: PathLike | None, schema: str | None) -> None:
        from sqlfuzzy.sources.files.frames import as_frame

        super().__init__(workspace, schema)
        self.frame = as_frame(source)

    def _rows(self, db: Database, table: str | None, sql: str) -> Relation:
        from sqlfuzzy.sources.files.frames import read_frame

        return read_frame(db, self.frame, table)

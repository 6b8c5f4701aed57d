"""Data files and data frames as sources. Each reader is imported only for its own format."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import DataError, InputError
from sqlfuzzy.sources.files.compression import inner_suffix, opened, stem
from sqlfuzzy.sources.files.typed import as_frame, read_frame, read_parquet
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import PathLike, Uses
from sqlfuzzy.sources.workspace import Workspace

T = TypeVar("T")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")


class DataFile(Workspace):
    """A CSV, Parquet or JSON file, or a workbook."""

    def __init__(self, path: Path, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(workspace or f"{stem(path)}.sqlfuzzy.duckdb", schema)
        self.path = path.parent.resolve() / path.name  # a link's own name tells the format
        self.data_file = str(path.resolve())
        self.encoding: str | None = None
        self._trust_sample = True
        self._uses: Uses | None = None

    def attempt(self, work: Callable[[], T], uses: Uses | None = None) -> T:
        """Does the work. If a row does not fit the types of a CSV's sample, does it again with those of all rows."""
        self._uses = uses
        try:
            return work()
        except DataError:
            if not self._trust_sample:
                raise
            self._trust_sample = False
        finally:
            self._uses = None
        return work()

    def _rows(self, db: Database, table: str | None) -> Relation:
        path, label, suffix = self.path, stem(self.path), inner_suffix(self.path)
        if suffix in _WORKBOOKS:
            from sqlfuzzy.sources.files.sheets import read_sheet

            return read_sheet(db, path, label, table)
        if table is not None and table.casefold() not in (label.casefold(), "data"):
            raise InputError(f"{path.name} holds one table, so leave out {table!r}.")
        with opened(path) as (file, compression):
            is_parquet = suffix == ".parquet" or file.read(5) == b"PAR1\x15"
        if is_parquet and compression:
            raise InputError(f"{path.name} is a Parquet file inside a compressed file. Unpack it first.")
        if is_parquet:
            return read_parquet(db, path, label)
        if suffix in _JSON:
            from sqlfuzzy.sources.files.json_lines import read_json

            return read_json(db, path, label, self.encoding)
        from sqlfuzzy.sources.files.delimited import read_copy, read_in_place

        relation = None
        if (self.encoding or "utf8").lower().replace("-", "") == "utf8":
            relation = read_in_place(db, path, label, sampled=self._trust_sample, uses=self._uses)
        return relation or read_copy(db, path, label, self.encoding)


class Frame(Workspace):
    """A pandas, Polars or Arrow table."""

    def __init__(self, source: object, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(workspace, schema)
        self.frame = as_frame(source)

    def _rows(self, db: Database, table: str | None) -> Relation:
        if table not in (None, "data"):
            raise InputError(f"A data frame is one table, so leave out {table!r}.")
        return read_frame(db, self.frame)

"""Finds the rows to score."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.sources.basket_file import is_like, rows_to_mine
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Source
from sqlfuzzy.sources.workspace import Workspace
from sqlfuzzy.store.run import StoredRun

T = TypeVar("T")


def with_rows(
    run: StoredRun, source: Source, table: object, query: str | None, where: str | None, work: Callable[[Relation], T]
) -> T:
    """Does the work on TABLE, which is a table beside the run or, on DuckDB, a data file or a data frame."""
    db, settings = run.db, run.settings

    def read(rows: Source) -> T:
        lines = settings.basket_lines and is_like(rows, run.entry.data_file or "")
        selection = Selection(query=query, where=where, basket_lines=lines, separator=settings.separator)
        return rows.attempt(lambda: work(rows_to_mine(rows, db, None, selection)))

    if table is None and query is None:
        raise InputError("Name the rows to score: a TABLE, or --query.")
    if table is None:
        return read(source)
    if isinstance(table, str) and not _is_file(source, db, table):
        # A workspace would take the name for a sheet of the file that was mined.
        return work(Source.relation(source, db, table, query, where))
    other = locate(table)
    if db.dialect.name != "duckdb" or not isinstance(other, Workspace):
        raise InputError(
            "The rows to score must be in the run's own database. With DuckDB they may be a data file or a data frame."
        )
    return read(other)


def _is_file(source: Source, db: Database, table: str) -> bool:
    if names.find(table, db.visible_tables()):
        return False
    # Beside a data file, a name with a dot is taken for a file, so that a mistyped one is reported as missing.
    return Path(table).expanduser().is_file() or (isinstance(source, Workspace) and "." in table)

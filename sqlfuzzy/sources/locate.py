"""Tells what kind of source a SOURCE is."""

import os
import re
import sys
from pathlib import Path

from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.source import PathLike, Source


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
        from sqlfuzzy.sources.data_file import Frame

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
    from sqlfuzzy.sources.data_file import DataFile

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

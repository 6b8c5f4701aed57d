"""pandas, Polars and Arrow tables. None of the three is imported: whoever has such a table has done that."""

import os
from typing import Any

import duckdb

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.duckdb import DuckDatabase
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.typed import with_doubts
from sqlfuzzy.sources.relation import Relation

_TABLES = {
    "pandas": ("DataFrame",),
    "polars": ("DataFrame", "LazyFrame"),
    "pyarrow": ("Table", "RecordBatch", "RecordBatchReader", "Dataset"),
}


def as_frame(source: Any) -> object:
    """The table in a form that DuckDB can scan more than once."""
    for kind in type(source).__mro__:
        library = kind.__module__.partition(".")[0]
        if kind.__name__ not in _TABLES.get(library, ()):
            continue
        if kind.__name__ == "RecordBatchReader":
            return source.read_all()
        # An index with a name is data, as after set_index or groupby.
        if library == "pandas" and (levels := [each for each in source.index.names if each and each not in source]):
            return source.reset_index(level=levels)
        return source
    raise InputError(
        f"Cannot mine a {type(source).__name__}. Give a file, a URL, a connection, or a pandas, Polars or Arrow table."
    )


def read_frame(db: Database, frame: object, table: str | None) -> Relation:
    if table not in (None, "data"):
        raise InputError(f"A data frame is one table, so leave out {table!r}.")
    assert isinstance(db, DuckDatabase)
    name = f"sqlfuzzy_frame_{os.urandom(4).hex()}"
    try:
        db.connection.register(name, frame)
    except (duckdb.Error, ImportError) as error:
        raise InputError(f"Cannot read the data frame: {error}") from None
    sql = db.render.spell(Ident(name))
    return with_doubts(db, Relation("the data frame", sql, db.describe(sql), is_temporary=True))

"""Parquet files and data frames, whose columns have types of their own."""

import glob
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.duckdb import DuckDatabase
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.sources.files.fields import FEW_VALUES, Origin, choose_fields
from sqlfuzzy.sources.files.survey import NUMBER_KINDS, survey
from sqlfuzzy.sources.relation import Relation

SAMPLE_ROWS = 1_000
# Frames are known by the names of their classes, so that none of these libraries is imported.
_FRAMES = {
    "pandas": ("DataFrame",),
    "polars": ("DataFrame", "LazyFrame"),
    "pyarrow": ("Table", "RecordBatch", "RecordBatchReader", "Dataset"),
}


def read_parquet(db: Database, path: Path, label: str) -> Relation:
    """The file where it is. A column of integers that DuckDB would round cannot be mined."""
    pattern = glob.escape(str(path))
    sql = db.render("sources/files/parquet", path=pattern)
    try:
        rounded = db.query("sources/files/long_decimals", path=pattern)
        columns = [replace(each, kind="other") if (each.name,) in rounded else each for each in db.describe(sql)]
        return _with_text_notes(db, Relation(label, sql, columns))
    except (DatabaseError, InputError) as error:
        raise InputError(f"Cannot read {path.name} as Parquet: {error}") from None


def as_frame(source: Any) -> object:
    """The table in a form that DuckDB can scan exactly, and more than once."""
    for kind in type(source).__mro__:
        library = kind.__module__.partition(".")[0]
        if kind.__name__ not in _FRAMES.get(library, ()):
            continue
        module = sys.modules[library]
        if library == "polars" and hasattr(module, "Int128"):  # a type that Arrow lacks
            return source.cast({module.Int128: module.Decimal(38, 0)})
        if library == "pandas":
            return _from_pandas(source, module)
        return source.read_all() if kind.__name__ == "RecordBatchReader" else source
    raise InputError(
        f"Cannot mine a {type(source).__name__}. Give a file, a URL, a connection, or a pandas, Polars or Arrow table."
    )


def _from_pandas(frame: Any, pandas: Any) -> object:
    # An index with a name is data, as after set_index or groupby.
    levels = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(level=levels) if levels else frame.copy(deep=False)
    # DuckDB would type a column of Python numbers from a sample. Integers past 64 bits stay exact as text.
    for at, (_, column) in enumerate(frame.items()):
        holds = pandas.api.types.infer_dtype(column) if column.dtype == object else None
        if holds == "mixed-integer-float":
            frame.isetitem(at, pandas.to_numeric(column))
        elif holds in ("integer", "integer-na"):
            frame.isetitem(at, column.astype("Int64" if column.dropna().abs().max() < 2**63 else "string"))
    return frame


def read_frame(db: Database, frame: object) -> Relation:
    assert isinstance(db, DuckDatabase)
    name = f"sqlfuzzy_frame_{os.urandom(4).hex()}"
    try:
        db.connection.register(name, frame)
    except (duckdb.Error, ImportError, ValueError) as error:
        raise InputError(f"Cannot read the data frame: {error}") from None
    sql = db.render.spell(Ident(name))
    return _with_text_notes(db, Relation("the data frame", sql, db.describe(sql), is_temporary=True))


def _with_text_notes(db: Database, relation: Relation) -> Relation:
    """Adds a note on each text column that holds numbers, as one stray word makes of them in a data frame."""
    names = [column.name for column in relation.columns if column.kind == "text"]
    if not names:
        return relation
    rows = db.render("sources/files/as_rows", relation=relation.sql, names=names, limit=SAMPLE_ROWS)
    surveys = survey(db, rows, len(names))
    examples, notes = {}, []
    for field, column in zip(choose_fields(Origin(relation.label, unit="row"), names, surveys), surveys, strict=True):
        examples[field.name] = field.example
        if field.column().is_number and column.distinct() > FEW_VALUES:
            notes.append(f"{field.name}: its type is text, so it is not read as numbers. Convert it to mine it so.")
        elif field.fault and column.size(*NUMBER_KINDS):
            notes.append(f"{field.name}: its type is text, not numbers, and it has {field.example}.")
    columns = [replace(column, example=examples.get(column.name)) for column in relation.columns]
    return replace(relation, columns=columns, notes=tuple(notes))

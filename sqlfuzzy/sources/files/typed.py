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
from sqlfuzzy.model.errors import DatabaseError, InputError, listing
from sqlfuzzy.sources.files.fields import FEW_VALUES, choose_fields
from sqlfuzzy.sources.files.folders import Files
from sqlfuzzy.sources.files.origin import Origin
from sqlfuzzy.sources.files.survey import NUMBER_KINDS, survey
from sqlfuzzy.sources.relation import Relation

SAMPLE_ROWS = 1_000
# Frames are known by the names of their classes, so that none of these libraries is imported.
_FRAMES = {
    "pandas": ("DataFrame",),
    "polars": ("DataFrame", "LazyFrame"),
    "pyarrow": ("Table", "RecordBatch", "RecordBatchReader", "Dataset"),
}


def read_parquet(db: Database, files: Files) -> Relation:
    """Returns the files where they are. A column of integers that DuckDB would round cannot be mined."""
    paths = [glob.escape(str(path)) for path in files.paths]
    sql = db.render("sources/files/parquet", paths=paths, partitioned=any(map(files.partitions, files.paths)))
    try:
        names = db.query("sources/files/parquet_columns", paths=paths)
        rounded = {name for name, is_rounded, _ in names if is_rounded}
        columns = [replace(each, kind="other") if each.name in rounded else each for each in db.describe(sql)]
        relation = _with_text_notes(db, Relation(files.label, sql, columns))
    except (DatabaseError, InputError) as error:
        raise InputError(f"Cannot read {files.name} as Parquet: {error}") from None
    if uneven := [f"{name!r} (in {Path(file).name})" for name, _, file in names if file]:
        raise InputError(
            f"The files of {files.name} are not one table, as only some of them have {listing(uneven)}. "
            "Name those of one table with a pattern in quotes."
        )
    return relation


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
        f"Cannot mine a {type(source).__name__}. Give a file, a URL, a connection, a pandas, Polars or Arrow table, "
        "or a list of baskets that are each a list of items."
    )


def _from_pandas(frame: Any, pandas: Any) -> object:
    # An index with a name is data, as after set_index or groupby.
    levels = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(level=levels) if levels else frame.copy(deep=False)
    for at, (_, column) in enumerate(frame.items()):
        readable = _readable(column, pandas)
        if readable is not column:
            frame.isetitem(at, readable)
    return frame


def _readable(column: Any, pandas: Any) -> Any:
    """Returns a pandas column with a type that DuckDB reads exactly."""
    if isinstance(column.dtype, pandas.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pandas.CategoricalDtype) and column.cat.categories.inferred_type != "string":
        column = column.astype(object)  # such as the intervals of pd.cut
    if isinstance(column.dtype, pandas.PeriodDtype):
        return column.dt.to_timestamp()
    is_untyped = column.dtype == object or isinstance(column.dtype, pandas.IntervalDtype) or column.dtype.kind == "c"
    holds = pandas.api.types.infer_dtype(column.dropna()) if is_untyped else None
    if holds in ("interval", "period", "complex"):
        return column.astype(object).map(str, na_action="ignore").astype("string")
    # DuckDB would type a column of Python numbers from a sample. Integers past 64 bits stay exact as text.
    if holds == "mixed-integer-float":
        return pandas.to_numeric(column)
    if holds == "integer":
        return column.astype("Int64" if column.dropna().abs().max() < 2**63 else "string")
    return column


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

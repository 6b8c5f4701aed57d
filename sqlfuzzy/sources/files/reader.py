"""Data files as relations."""

import glob
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.sources.files.packing import inner_suffix, opened, unpacked
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Uses

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")


def read_file(
    db: Database,
    path: Path,
    table: str | None = None,
    *,
    whole: bool = False,
    sql: str = "",
    uses: Uses | None = None,
) -> Relation:
    """The rows of a file. `sql` is what the user will run on them.

    Unless `whole` is set, a plain CSV is typed from a sample, and reading it may raise an error that `misled` knows.
    """
    suffix, label = inner_suffix(path), stem(path)
    if suffix in _WORKBOOKS:
        from sqlfuzzy.sources.files.sheets import read_sheet

        return read_sheet(db, path, label, table)
    if table is not None and table.casefold() not in (label.casefold(), "data"):
        raise InputError(f"{path.name} holds one table, so leave out {table!r}.")
    with opened(path) as (file, packing):
        start = file.read(5)
    if suffix == ".parquet" or start == b"PAR1\x15":
        if packing:
            raise InputError(f"{path.name} is a Parquet file inside a {packing} file. Unpack it first.")
        return _read_parquet(db, path, label)
    if suffix in _JSON:
        from sqlfuzzy.sources.files.json_lines import read_json

        return read_json(db, unpacked(path), path.name, label)

    from sqlfuzzy.sources.files.delimited import read_in_place, read_whole

    return (None if whole else read_in_place(db, path, label, sql, uses)) or read_whole(db, path, label)


def misled(error: InputError, path: Path) -> bool:
    """Whether the rest of a file turned out to be unlike its sample. Such errors name its whole path."""
    return str(path) in str(error) and "CSV" in str(error)


def stem(path: Path) -> str:
    """`sales` for both sales.csv and sales.csv.gz."""
    return path.stem if inner_suffix(path, look_inside=False) == path.suffix.lower() else Path(path.stem).stem


def _read_parquet(db: Database, path: Path, label: str) -> Relation:
    from sqlfuzzy.sources.files.typed import with_doubts

    sql = db.render("sources/files/parquet", path=glob.escape(str(path)))
    try:
        return with_doubts(db, Relation(label, sql, db.describe(sql)))
    except (DatabaseError, InputError) as error:
        raise InputError(f"Cannot read {path.name} as Parquet: {error}") from None

"""Data files as relations."""

from pathlib import Path

from sqlfuzzy.database import Column, Database
from sqlfuzzy.sources.relation import Relation


def read_file(db: Database, path: Path, table: str | None) -> Relation:
    if path.suffix.lower() == ".parquet":
        sql = db.render("files/parquet", path=str(path))
        return Relation(path.stem, sql, db.describe(sql))
    typed = db.describe(db.render("files/sniffed", path=str(path)))
    columns = [Column(each.name, each.kind, f"{each.name} (as written)") for each in typed]
    return Relation(path.stem, db.render("files/csv", path=str(path), columns=columns), columns)

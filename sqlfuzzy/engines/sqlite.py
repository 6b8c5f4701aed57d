"""SQLite, through Python's own module. Work tables are temporary, so no copy of the rows reaches the user's file."""

import math
import os
import re
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from sqlfuzzy.engines.database import BATCH, ONE_STATEMENT, Row, kind_by_name
from sqlfuzzy.engines.dialect import backticked
from sqlfuzzy.engines.dialects.sqlite import DIALECT
from sqlfuzzy.engines.embedded import EmbeddedDatabase
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, InputError

_KINDS: dict[str, Kind] = {
    r"BOOL.*": "boolean",
    r"DATETIME.*|TIMESTAMP.*": "timestamp",
    r"DATE": "date",
    r"TIME.*": "time",
    r"(\w+ )*(TINY|SMALL|MEDIUM|BIG)?INT(EGER|\d)?\b.*|(DECIMAL|NUMERIC) ?\(\d+(, ?0)?\)": "integer",
    r".*(CHAR|CLOB|TEXT).*": "text",
    r"(REAL|FLOAT|DOUBLE|DECIMAL|NUMERIC).*": "number",
}
_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*)"|(;)""", re.DOTALL)


class SqliteDatabase(EmbeddedDatabase):
    def __init__(self, connection: sqlite3.Connection, schema: tuple[str, ...]) -> None:
        super().__init__(DIALECT, schema)
        self.connection = connection

    @classmethod
    def open(cls, path: Path, schema: tuple[str, ...], *, source: Path | None = None) -> Self:
        """Opens a file. With a `source`, the file is a workspace, and the source is attached for reading."""
        # Even to read it asks for writing, where it may: only then is the journal of a killed writer rolled back.
        uri = f"{path.as_uri()}?mode={'rwc' if source else 'rw'}"
        try:
            db = cls(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=60), schema)
            with ExitStack() as on_failure:
                on_failure.callback(db.connection.close)
                if source:
                    db._execute(db.render.sql.attach(f"{source.as_uri()}?mode=ro", "source"))
                    db.source_schema = ("source",)
                db.tables(())
                db.cleanup = on_failure.pop_all()
        except (sqlite3.Error, DatabaseError) as error:
            raise InputError(f"Cannot open {path}: {error}") from None
        db._heed_ctrl_c()
        return db

    def _heed_ctrl_c(self) -> None:
        # Python sees a signal only while it runs code of its own.
        self.connection.set_progress_handler(lambda: None, 200_000)
        self.cleanup.callback(self.connection.set_progress_handler, None, 0)

    @classmethod
    def borrow(cls, lent: sqlite3.Connection, schema: tuple[str, ...]) -> Self:
        """The caller's own connection: a second one could not see a database in memory, or write beside its locks."""
        if lent.in_transaction:
            raise InputError("The SQLite connection has an open transaction. Commit it or roll it back first.")
        db = cls(lent, schema)
        db._heed_ctrl_c()
        for name, value in {"isolation_level": None, "row_factory": None, "text_factory": str}.items():
            db.cleanup.callback(setattr, lent, name, getattr(lent, name))
            setattr(lent, name, value)
        if db._fetch(db.render.sql.has_own_floor()):
            # SQLAlchemy puts math.floor in place of SQLite's, and that fails on NULL and on large numbers.
            lent.create_function("floor", 1, lambda x: x if x is None or abs(x) > 2**53 else math.floor(x))
            db.cleanup.callback(lent.create_function, "floor", 1, math.floor)
        return db

    def _execute(self, sql: Sql) -> int:
        with _translated():
            before = self.connection.total_changes
            self.connection.execute(sql).fetchall()
            return self.connection.total_changes - before

    def _fetch(self, sql: Sql) -> list[Row]:
        with _translated():
            return self.connection.execute(sql).fetchall()

    def stream(self, sql: Sql) -> Generator[list[Row], None, None]:
        with _translated(), closing(self.connection.execute(sql)) as cursor:
            while batch := cursor.fetchmany(BATCH):
                yield batch

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        attached = {"temp", *(name.lower() for (name,) in self._fetch(self.render.sql.attached()))}
        place = ".".join(schema) or "main"
        return [name for (name,) in self._fetch(self.render.sql.tables(place))] if place.lower() in attached else []

    def check(self, relation: Sql) -> None:
        """Refuses a misspelt name in double quotes, which SQLite would take for text."""

        def strict(token: re.Match[str]) -> str:
            if token[2]:
                raise InputError(ONE_STATEMENT)
            return token[0] if token[1] is None else backticked(token[1].replace('""', '"'))

        super().check(Sql(_TOKEN.sub(strict, str(relation))))

    def describe(self, relation: Sql) -> list[Column]:
        """By declared type where SQLite enforces something like it, and by the values elsewhere."""
        self.check(relation)
        view = Ident("temp", f"sqlfuzzy_{os.urandom(4).hex()}")
        select = self.render("engines/statements/all_rows", relation=relation)
        self._execute(self.render("engines/statements/create_view", name=view, select=select))
        try:
            declared = self._fetch(self.render.sql.declared_types(view.parts[-1]))
        finally:
            self._execute(self.render("engines/statements/drop", name=view, is_view=True))
        kinds = {name: kind_by_name(type_name.upper(), _KINDS) for name, type_name in declared}
        unsure = [name for name, kind in kinds.items() if kind not in ("integer", "number", "text")]
        for batch in chunks(unsure, 300):
            [counts] = self._fetch(self.render.sql.stored_types(relation, [Ident(name) for name in batch]))
            for name, of_column in zip(batch, chunks(counts, 6), strict=True):
                kinds[name] = _stored_kind(kinds[name], *of_column)
        return [Column(name, kind) for name, kind in kinds.items()]

    def visible_tables(self) -> list[str]:
        return [*self.tables(("temp",)), *super().visible_tables()]


def _stored_kind(declared: Kind, integers: int, reals: int, texts: int, blobs: int, truths: int, times: int) -> Kind:
    if declared == "boolean" and truths == integers + reals + texts + blobs:
        return declared
    if declared in ("date", "time", "timestamp") and times == integers + reals + texts + blobs:
        return declared
    if blobs:
        return "other"
    return "text" if texts >= integers + reals else "number" if reals else "integer"


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise DatabaseError(str(error)) from None

"""DuckDB, through its own Python API."""

import json
import re
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

import duckdb

from sqlfuzzy.engines.cancellation import Waiter
from sqlfuzzy.engines.database import BATCH, ONE_STATEMENT, Row, kind_by_name
from sqlfuzzy.engines.dialects.duckdb import DIALECT
from sqlfuzzy.engines.embedded import EmbeddedDatabase
from sqlfuzzy.engines.render import Ident, Sql, Text
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, InputError, SqlfuzzyError

T = TypeVar("T")
_KINDS: dict[str, Kind] = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|DECIMAL\(\d+,0\)": "integer",
    r"DOUBLE|DECIMAL\(.*\)": "number",
    r"FLOAT": "float",
    r"BOOLEAN": "boolean",
    r"VARCHAR|UUID|ENUM\(.*\)": "text",
    r"DATE": "date",
    r"TIME(_NS| WITH TIME ZONE)?": "time",
    r"TIMESTAMP[A-Z_ ]*": "timestamp",
}
# These come from the user's data or SQL, where the others come from the machine.
_INPUT_FAULTS = (duckdb.ConversionException, duckdb.InvalidInputException)
_FEW_ROWS, _ROWS_IN_A_TEXT = 30, 50_000

# One process has the file, so a lock between its threads is enough.
_CATALOG = threading.RLock()


class DuckDatabase(EmbeddedDatabase):
    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: tuple[str, ...]) -> None:
        super().__init__(DIALECT, schema)
        self.connection = connection
        self._local = threading.local()
        self._waiter = Waiter(lambda: self.connection.interrupt(), self.cleanup)
        self._private: list[str] = []  # temporary tables, which other cursors cannot see

    @classmethod
    def open(cls, path: Path | None, schema: tuple[str, ...], *, write: bool, source: Path | None = None) -> Self:
        """Opens a file, or a new database in memory. A `source` is attached to it for reading."""
        try:
            try:
                connection = duckdb.connect(path or ":memory:", read_only=bool(path) and not write)
            except duckdb.ConnectionException:
                # This process has the file open already, and all its connections must ask for the same access.
                connection = duckdb.connect(path or ":memory:", read_only=write)
        except duckdb.Error as error:
            raise _unopened(path, _message(error)) from None
        db = cls(connection, schema)
        db.cleanup.callback(connection.close)
        try:
            db._set("autoinstall_known_extensions", "false")
            db._set("python_enable_replacements", "false")
            if source:
                db._attach(source)
        except BaseException:
            db.close()
            raise
        return db

    def _attach(self, source: Path) -> None:
        sql = self.render.sql
        [(here, _)] = self._fetch(sql.current_place())
        # Its usual name, which the user's views and queries may mention.
        name = source.name.partition(".")[0]
        name = "source" if name.lower() in (here.lower(), "main", "temp", "system", "") else name
        try:
            self._execute(sql.attach_to_read(Text(str(source)), Ident(name)))
        except SqlfuzzyError as error:
            raise _unopened(source, str(error)) from None
        self.cleanup.callback(self._undo, sql.detach(Ident(name)))
        places = ",".join(self.render.spell(Ident(each, "main")) for each in (here, name))
        self._set("search_path", places)
        self.source_schema = (name,)

    @classmethod
    def beside(cls, lent: duckdb.DuckDBPyConnection, schema: tuple[str, ...]) -> Self:
        """The caller's connection, for its temporary tables, or a second one if it has a transaction open."""
        db = cls(lent, schema)
        sql = db.render.sql
        if db._fetch(sql.transaction_id()) == db._fetch(sql.transaction_id()):
            [place] = db._fetch(sql.current_place())
            db.connection = lent.cursor()
            db.cleanup.callback(db.connection.close)
            db._execute(sql.use(Ident(*place)))
        db._private = db.tables(("temp", "main"))
        db._set("python_enable_replacements", "false")
        return db

    def _execute(self, sql: Sql) -> int:
        return self._on_cursor(lambda cursor: cursor.execute(sql).rowcount)

    def _fetch(self, sql: Sql) -> list[Row]:
        return self._on_cursor(lambda cursor: cursor.execute(sql).fetchall())

    def stream(self, sql: Sql) -> Generator[list[Row], None, None]:
        result = self._on_cursor(lambda cursor: cursor.execute(sql))
        while batch := self._on_cursor(lambda _: result.fetchmany(BATCH)):
            yield batch

    def _on_cursor(self, work: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        with _translated():
            if cursor := getattr(self._local, "cursor", None):
                return work(cursor)
            return self._waiter(lambda: work(self.connection))

    def insert(self, table: Ident, rows: Iterable[Row]) -> None:
        """Many rows go in as one JSON text, since each value of a VALUES list is planned by itself."""
        rows = iter(rows)
        while batch := list(islice(rows, _ROWS_IN_A_TEXT)):
            if len(batch) <= _FEW_ROWS:
                super().insert(table, batch)
            else:
                text = json.dumps([[None if cell is None else str(cell) for cell in row] for row in batch])
                self.execute(self.render.sql.insert_json(table, Text(text), len(batch[0])))

    def execute_all(self, statements: Sequence[Sql]) -> list[int]:
        return self._side_by_side(self.execute, statements)

    def fetch_all(self, statements: Sequence[Sql]) -> list[list[Row]]:
        return self._side_by_side(self.fetch, statements)

    def _side_by_side(self, work: Callable[[Sql], T], statements: Sequence[Sql]) -> list[T]:
        """Planning, and the scan of a small table, use one thread each, so several statements keep the cores busy."""
        workers = min(len(statements), int(self._setting("threads")), 8)
        if workers < 2 or any(self.render.spell(Ident(name)) in sql for name in self._private for sql in statements):
            return [work(sql) for sql in statements]
        [place] = self._fetch(self.render.sql.current_place())
        cursors = [self.connection.cursor().execute(self.render.sql.use(Ident(*place))) for _ in range(workers)]
        spare = list(cursors)
        pool = ThreadPoolExecutor(workers, initializer=lambda: setattr(self._local, "cursor", spare.pop()))
        try:
            return list(pool.map(work, statements))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for cursor in cursors:
                cursor.interrupt()
            pool.shutdown()
            for cursor in cursors:
                cursor.close()

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables([Text(part) for part in schema]))]

    def visible_tables(self) -> list[str]:
        return [*self._private, *super().visible_tables()]

    def check(self, relation: Sql) -> None:
        probe = self.render("engines/statements/no_rows", relation=relation)
        with _translated():
            if len(self.connection.extract_statements(probe)) != 1:
                raise InputError(ONE_STATEMENT)
        self._fetch(probe)

    def describe(self, relation: Sql) -> list[Column]:
        self.check(relation)
        described = self.connection.description or ()
        return [Column(name, kind_by_name(str(type_), _KINDS)) for name, type_, *_ in described]

    @contextmanager
    def exclusively(self) -> Iterator[bool]:
        with _CATALOG, super().exclusively():
            yield True

    def limit(self, threads: int | None, memory: str | None) -> None:
        if threads is not None:
            self._set("threads", str(threads))
        if memory is not None:
            try:
                self._set("memory_limit", memory)
            except DatabaseError as error:
                raise InputError(f"--memory-limit must be a size such as 4GB, not {memory!r}. {error}") from None

    def _setting(self, name: str) -> str:
        return str(self._fetch(self.render.sql.setting(Text(name)))[0][0])

    def _set(self, name: str, value: str) -> None:
        # These settings belong to the whole database, which the caller may be using too.
        before = self._setting(name)
        self._execute(self.render.sql.set(Ident(name), Text(value)))
        self.cleanup.callback(self._restore, name, before)

    def _restore(self, name: str, value: str) -> None:
        with suppress(SqlfuzzyError):
            # A size reads back rounded, so only a reset restores the default exactly.
            self._execute(self.render.sql.reset(Ident(name)))
            if self._setting(name) != value:
                self._execute(self.render.sql.set(Ident(name), Text(value)))


def _unopened(path: Path | None, cause: str) -> InputError:
    if "lock" in cause.replace("block", ""):
        return InputError(f"{path} is locked: another program has it open. Close that one first.")
    advice = " To keep the run elsewhere, add --workspace FILE." if re.search("denied|Read-only", cause) else ""
    return InputError(f"Cannot open {path}: {cause}{advice}")


def _message(error: Exception) -> str:
    """DuckDB's own words, without their prefix and their excerpt of our SQL."""
    return re.sub(r"^[A-Za-z ]+ Error: ", "", str(error)).partition("\n\nLINE ")[0].strip()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        theirs = isinstance(error, _INPUT_FAULTS) and "read-only mode" not in str(error)
        raise (InputError if theirs else DatabaseError)(_message(error)) from None
    except RuntimeError as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise

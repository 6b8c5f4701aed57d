"""Spark, on a session of PySpark's: classic or Connect. Nothing here imports PySpark before there is a session."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from threading import Lock
from typing import Any, TypeVar

from sqlfuzzy.engines.cancellation import CancellableRunner
from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.database import BATCH_ROWS, Database, Row, kind_of_type_name
from sqlfuzzy.engines.dialect import Dialect, backticked
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, DataError, InputError, SqlfuzzyError

T = TypeVar("T")


def _escaped(text: str) -> str:
    """Returns a text literal. Spark would replace a bare ${name} by a variable, even inside quotes."""
    return "'" + re.sub(r"[\\']|(?<=\$)\{", r"\\\g<0>", text) + "'"


DIALECT = Dialect(
    name="spark",
    quote_name=backticked,
    quote_text=_escaped,
    costs=Costs(
        statement=0.3, aggregate=4e-3, value=2e-9, degree=8e-9, stored=20e-9, scanned=60e-9, joined=60e-9, merged=150e-9
    ),
    types={"integer": "INT", "bigint": "BIGINT", "double": "DOUBLE", "text": "STRING", "document": "STRING"},
    max_columns=500,
    max_aggregates=96,  # an operator with over 100 columns is left out of whole-stage code generation
    max_values=5000,
    max_name_length=128,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    needs_indexes=False,
    slow_statements=True,
    has_lists=True,
)
KINDS: dict[str, Kind] = {
    r"(tiny|small|big)?int|decimal\(\d+,0\)": "integer",
    r"double|decimal.*": "number",
    r"float": "float",
    r"boolean": "boolean",
    r"string.*|(var)?char.*": "text",
    r"date": "date",
    r"timestamp.*": "timestamp",
    r"time.*": "time",
}
_SETTINGS = {
    "spark.sql.variable.substitute": "false",  # nothing can escape ${name} in a column's name
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.legacy.exponentLiteralAsDecimal.enabled": "false",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    "spark.sql.crossJoin.enabled": "true",
    "spark.sql.preserveCharVarcharTypeInfo": "true",  # so that a CHAR can lose its padding
    # By default, of two jobs that add to the catalog's files at once, the first to end deletes the other's.
    "mapreduce.fileoutputcommitter.algorithm.version": "2",
    "mapreduce.fileoutputcommitter.cleanup.skipped": "true",
    # Or else a packed file of millions of rows would pass for small, and be broadcast.
    "spark.sql.sources.fileCompressionFactor": "10",
}
_TIMEZONE = "spark.sql.session.timeZone"
_SMALL_TABLE = 100_000  # values
_THREADS = 4  # Spark plans and compiles a statement on one core, and the others would idle meanwhile
# A statement on a table of the scratch space. Any other table is named in full.
_ON_SCRATCH = re.compile(r"(?P<verb>CREATE|INSERT|DROP) (?P<kind>TABLE|VIEW|INTO) `(?P<name>\w+)`(?:\s+(?:AS\s)?|$)")
_CATALOG_TABLES = (names.RUNS, names.OBJECTS)


@dataclass
class _Loan:
    """A session's own settings, which go back when the last of the runs that share it ends."""

    settings: dict[str, str | None] = field(default_factory=dict)
    borrowers: int = 0


_loans: dict[Any, _Loan] = {}
_loans_lock = Lock()


@dataclass
class _ScratchTable:
    """The data frames behind a temporary view. Spark frees a checkpoint once nothing refers to it."""

    columns: list[tuple[str, str]]
    parts: list[Any] = field(default_factory=list)
    row_count: int = 0
    whole: Any = None


class SparkDatabase(Database):
    """Its schemas are written in full, as (catalog, schema), and the empty one is the scratch space.

    Spark has no temporary tables. Ours are temporary views of checkpoints, which unlike cached rows are never worked
    out again from the source. `_execute` carries out the statements that create, fill and drop them.
    """

    def __init__(self, session: Any, schema: tuple[str, ...], place: tuple[str, ...] | None = None) -> None:
        """`place` is where the user's tables are, if not in the session's current schema."""
        super().__init__(DIALECT, schema)
        self.session = session
        self._scratch: dict[str, _ScratchTable] = {}
        self._scratch_lock = Lock()
        self._tag = f"sqlfuzzy_{os.urandom(4).hex()}"
        self._pool = self.cleanup.enter_context(ThreadPoolExecutor(_THREADS))
        self._runner = CancellableRunner(lambda: session.interruptTag(self._tag), self.cleanup)
        try:
            with _translate_errors():
                self.source_schema = place or (session.catalog.currentCatalog(), _unquoted(session))
                self.schema = self._qualified(schema)
                self.cleanup.enter_context(_borrowed(session))
            self.cleanup.callback(self._drop_scratch)
        except BaseException:
            self.close()
            raise

    def _qualified(self, schema: tuple[str, ...]) -> tuple[str, ...]:
        if len(schema) > 2:
            raise InputError("Write --schema as schema or catalog.schema.")
        return (*self.source_schema[: 2 - len(schema)], *schema)

    def scratch(self) -> tuple[str, ...]:
        return ()

    def exclusively(self) -> AbstractContextManager[bool]:
        return nullcontext(False)

    def _call(self, work: Callable[[], T]) -> T:
        """Does the work so that Ctrl-C cancels its jobs, and none of the session's others."""
        return self._runner(lambda: self._tagged(work))

    def _tagged(self, work: Callable[[], T]) -> T:
        with _translate_errors():
            self.session.addTag(self._tag)  # it holds for this thread, which is ours
            return work()

    def _execute(self, sql: Sql) -> int:
        return self._call(lambda: self._write(sql))

    def _fetch(self, sql: Sql) -> list[Row]:
        return self._call(lambda: self._read(sql))

    def _read(self, sql: Sql) -> list[Row]:
        for table in (self.render.spell(self.ident(name)) for name in _CATALOG_TABLES):
            if table in sql:  # the session remembers a table's files, and others may have added some
                self.session.catalog.refreshTable(str(table))
        return [tuple(row) for row in self.session.sql(str(sql)).collect()]

    def _stream(self, sql: Sql) -> Generator[list[Row], None, None]:
        rows = self._call(lambda: self.session.sql(str(sql)).toLocalIterator())
        while batch := self._call(lambda: [tuple(row) for row in islice(rows, BATCH_ROWS)]):
            yield batch

    def execute_all(self, statements: Sequence[Sql]) -> list[int]:
        return self._in_parallel(self._write, statements, lambda count: max(count, 0))

    def fetch_all(self, statements: Sequence[Sql]) -> list[list[Row]]:
        return self._in_parallel(self._read, statements, len)

    def _in_parallel(self, run: Callable[[Sql], T], statements: Sequence[Sql], count: Callable[[T], int]) -> list[T]:
        import time
        from concurrent.futures import wait

        def logged(sql: Sql) -> T:
            started = time.perf_counter()
            result = self._tagged(lambda: run(sql))
            self._record(sql, count(result), started)
            return result

        self._sync_timezone()
        futures = [self._pool.submit(logged, sql) for sql in statements]
        try:
            return [future.result() for future in futures]
        except BaseException:
            while running := [future for future in futures if not future.cancel() and not future.done()]:
                self.session.interruptTag(self._tag)
                wait(running, timeout=0.5)
            raise

    def _write(self, sql: Sql) -> int:
        match = _ON_SCRATCH.match(sql)
        if match is None:
            self.session.sql(str(sql))
            return -1
        name, rest = match["name"], Sql(sql[match.end() :])
        if match["verb"] == "DROP":
            self.session.catalog.dropTempView(name)
            self._scratch.pop(name, None)
            return 0
        if match["verb"] == "INSERT":
            return self._add(name, self.session.sql(str(self.render.sql.cast_rows(rest, self._scratch[name].columns))))
        has_rows = match[0].rstrip().endswith("AS")
        frame = self.session.sql(str(rest if has_rows else self.render.sql.no_rows(rest[1:-1])))
        self._scratch[name] = _ScratchTable(frame.dtypes)
        if has_rows and match["kind"] == "TABLE":
            return self._add(name, frame)
        frame.createTempView(name)
        return 0

    def _add(self, name: str, frame: Any) -> int:
        """Adds rows to a scratch table, and returns their number."""
        part = frame.localCheckpoint(eager=False)
        count = int(part.count())  # this fills the checkpoint
        with self._scratch_lock:
            table = self._scratch[name]
            table.parts.append(part)
            table.row_count += count
            table.whole = reduce(lambda first, second: first.union(second), table.parts)
            if table.row_count * len(table.columns) <= _SMALL_TABLE:
                # In one partition it needs no shuffle, and the limit tells the planner that it may be broadcast.
                table.whole = table.whole.coalesce(1).limit(table.row_count).localCheckpoint(eager=False)
            table.whole.createOrReplaceTempView(name)
        return count

    def register(self, name: str, frame: Any) -> None:
        """Gives a data frame a name until `close`."""
        if name in self.unqualified_tables():
            raise InputError("Another data frame is being read in this session. Mine one of them as a temporary view.")
        # Dropping a view uncaches its data frame, so the view is of another one with the same rows.
        self._call(lambda: frame.where("true").createTempView(name))
        self._scratch[name] = _ScratchTable([])

    def _drop_scratch(self) -> None:
        with suppress(SqlfuzzyError), _translate_errors():  # the session may be gone
            while self._scratch:
                self.session.catalog.dropTempView(self._scratch.popitem()[0])

    def _set_timezone(self, name: str) -> None:
        with _translate_errors():
            self.session.conf.set(_TIMEZONE, name)

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        if not schema:
            return list(self._scratch)
        return [name for _, name, is_temporary in self._listing(schema) if not is_temporary]

    def visible_tables(self) -> list[str]:
        return [name for _, name, _ in self._listing(self.source_schema) if name not in self._scratch]

    def unqualified_tables(self) -> list[str]:
        return [name for _, name, is_temporary in self._listing(self.source_schema) if is_temporary]

    def _listing(self, schema: tuple[str, ...]) -> Iterable[Row]:
        return self._fetch(self.render.sql.tables(Ident(*self._qualified(schema))))

    def describe(self, relation: Sql) -> list[Column]:
        probe = str(self.render("engines/statements/no_rows", relation=relation))
        return [
            Column(name, kind_of_type_name(type_name, KINDS)).zoned(type_name == "timestamp")
            for name, type_name in self._call(lambda: self.session.sql(probe).dtypes)
        ]

    def can_view(self, spare: Ident, select: Sql) -> bool:
        """A lasting view can use no temporary view or function. The run's own tables will be lasting ones."""
        own = {Ident(name): table.columns for name, table in self._scratch.items() if table.columns and name in select}
        try:
            self._execute(self.render.sql.trial_view(spare, select, own))
        except DatabaseError as error:
            if "INVALID_TEMP_OBJ_REFERENCE" in str(error):
                return False
            raise
        self._execute(self.render("engines/statements/drop", name=spare, is_view=True))
        return True


def _unquoted(session: Any) -> str:
    return str(session.catalog.currentDatabase()).strip("`")


@contextmanager
def _borrowed(session: Any) -> Iterator[None]:
    """Gives the session our settings, and then its own again."""
    try:
        with _loans_lock:
            loan = _loans.setdefault(session, _Loan())
            loan.borrowers += 1
            if loan.borrowers == 1:
                loan.settings = {name: session.conf.get(name, None) for name in (*_SETTINGS, _TIMEZONE)}
                for name, value in _SETTINGS.items():
                    session.conf.set(name, value)
        yield
    finally:
        with _loans_lock, suppress(SqlfuzzyError), _translate_errors():  # the session may be gone
            loan.borrowers -= 1
            if loan.borrowers == 0:
                for name, own in _loans.pop(session).settings.items():
                    session.conf.unset(name) if own is None else session.conf.set(name, own)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("pyspark", "py4j", "grpc"):
            raise
        # Leave out the excerpt of our SQL, the plan and the stack.
        message = re.split(r" SQLSTATE: |\n== |\n\tat |\n+JVM stacktrace", str(error))[0].strip()
        # The states of class 22 come from the user's values or SQL.
        raise (DataError if "SQLSTATE: 22" in str(error) else DatabaseError)(message) from None

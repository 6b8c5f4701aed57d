"""An open database: runs rendered statements, and logs them."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from typing import Any, NamedTuple

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.engines.render import Ident, Renderer, Sql
from sqlfuzzy.model.columns import Column, Kind

Row = tuple[Any, ...]
# A column's name, and a key of `Dialect.types`.
Layout = Mapping[str, str]
BATCH = 10_000  # rows of a stream
ONE_STATEMENT = "--query and --where take one SELECT or condition, with no semicolon inside."


def kind_by_name(type_name: str, kinds: Mapping[str, Kind]) -> Kind:
    """The kind of the first pattern that matches a type's whole name."""
    return next((kind for pattern, kind in kinds.items() if re.fullmatch(pattern, type_name, re.DOTALL)), "other")


def statements(script: Sql) -> list[Sql]:
    """The statements of a macro that has one on each line."""
    return [Sql(line.rstrip(";")) for line in str(script).splitlines() if line]


class Statement(NamedTuple):
    step: str
    sql: str
    row_count: int
    seconds: float


class Database(ABC):
    def __init__(self, dialect: Dialect, schema: tuple[str, ...]) -> None:
        self.dialect = dialect
        self.schema = schema  # where the catalog and the runs are; empty for the connection's default
        self.source_schema: tuple[str, ...] = ()  # where the user's tables are, when this is their workspace
        self.cleanup = ExitStack()  # what `close` undoes
        self.render = Renderer(dialect)
        self.log: list[Statement] = []
        self._step: str | None = None

    @abstractmethod
    def _execute(self, sql: Sql) -> int: ...

    @abstractmethod
    def _fetch(self, sql: Sql) -> list[Row]: ...

    @abstractmethod
    def stream(self, sql: Sql) -> Generator[list[Row], None, None]:
        """A SELECT's rows in batches, so that memory does not grow with them."""

    @abstractmethod
    def tables(self, schema: tuple[str, ...]) -> list[str]:
        """The tables and views in a schema."""

    @abstractmethod
    def describe(self, relation: Sql) -> list[Column]:
        """The columns of something that can follow FROM."""

    def close(self) -> None:
        self.cleanup.close()

    @abstractmethod
    def exclusively(self) -> AbstractContextManager[bool]:
        """Keeps other runs out of the catalog, and says whether it can. Where DDL rolls back, it is a transaction."""

    def visible_tables(self) -> list[str]:
        """The user's tables and views that need no schema before their names."""
        return self.tables(self.source_schema)

    def describe_table(self, table: Ident) -> list[Column]:
        return self.describe(self.render.spell(table))

    def check(self, relation: Sql) -> None:
        """Raises unless the relation can be read. It reads no row."""
        self._fetch(self.render("engines/statements/no_rows", relation=relation))

    def scratch(self) -> tuple[str, ...] | None:
        """A schema whose tables vanish when this closes, if the engine has a good one."""
        return None

    def sign(self, name: str) -> None:  # noqa: B027
        """Marks this connection, on an engine that goes on with the statement of a client that was killed."""

    def stop_signed(self, name: str) -> None:  # noqa: B027
        """Cancels the statement of the connection that has this mark."""

    def limit(self, threads: int | None, memory: str | None) -> None:  # noqa: B027
        """Caps what an embedded engine uses. A server keeps to its own settings."""

    def use_timezone(self, name: str | None) -> None:
        """Sets the zone in which a moment has its hour, day and month. None is the connection's own."""
        self.timezone = name

    def execute(self, sql: Sql) -> int:
        """Runs and commits a statement, and returns the number of rows that it wrote."""
        started = time.perf_counter()
        row_count = max(0, self._execute(sql))
        self._record(sql, row_count, started)
        return row_count

    def fetch(self, sql: Sql) -> list[Row]:
        started = time.perf_counter()
        rows = self._fetch(sql)
        self._record(sql, len(rows), started)
        return rows

    def execute_together(self, statements: Sequence[Sql]) -> None:
        """Runs statements with no commit between them, on a server that allows that."""
        for sql in statements:
            self.execute(sql)

    def execute_all(self, statements: Sequence[Sql]) -> list[int]:
        """Runs statements that do not depend on each other, side by side where that helps."""
        return [self.execute(sql) for sql in statements]

    def fetch_all(self, statements: Sequence[Sql]) -> list[list[Row]]:
        return [self.fetch(sql) for sql in statements]

    def run(self, template: str, /, **context: Any) -> int:
        return self.execute(self.render(template, **context))

    def query(self, template: str, /, **context: Any) -> list[Row]:
        return self.fetch(self.render(template, **context))

    def insert(self, table: Ident, rows: Iterable[Row]) -> None:
        spelled = map(self.render.row, rows)
        while batch := list(islice(spelled, self.dialect.max_values)):
            self.execute(self.render.sql.insert_values(table, batch))

    @contextmanager
    def without_nested_loops(self) -> Iterator[None]:
        """For joins of subqueries whose sizes a planner takes to be one row."""
        for statement in statements(self.render.sql.nested_loops(False)):
            self._execute(statement)
        try:
            yield
        finally:
            for statement in statements(self.render.sql.nested_loops(True)):
                self._execute(statement)

    def ident(self, name: str) -> Ident:
        return Ident(*self.schema, name)

    @contextmanager
    def step(self, name: str | None) -> Iterator[None]:
        """Logs the statements inside under this name, or not at all."""
        outer, self._step = self._step, name
        try:
            yield
        finally:
            self._step = outer

    def log_ahead(self, sql: Sql) -> None:
        """Logs a statement that will run once the log is written."""
        self._record(sql, 0, time.perf_counter())

    def _record(self, sql: Sql, row_count: int, started: float) -> None:
        if self._step is not None:
            self.log.append(Statement(self._step, str(sql), row_count, time.perf_counter() - started))

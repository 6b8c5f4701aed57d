"""Any engine that SQLAlchemy reaches, on a connection of our own."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

import sqlalchemy as sa

from sqlfuzzy.engines.cancellation import Waiter
from sqlfuzzy.engines.database import BATCH, Database, Row, statements
from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.engines.generic import generic_dialect, kind_of_type, kind_of_value
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.urls import without_secrets
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError, SqlfuzzyError

T = TypeVar("T")
# Where a lent connection looks for tables.
Place = Sequence[Any] | None


def connect(engine: sa.Engine, schema: tuple[str, ...], like: sa.Connection | Place = None) -> "AlchemyDatabase":
    """An engine's facts are `DIALECT` or `adapt(generic)` in dialects/<name>.py, and its code database/<name>.py."""
    connection = _new_connection(engine)
    try:
        name = "mariadb" if getattr(engine.dialect, "is_mariadb", False) else engine.dialect.name.partition(".")[0]
        dialect = _offered("engines.dialects", name, "DIALECT")
        if dialect is None:
            dialect = generic_dialect(name, engine.dialect)
            dialect = adapt(dialect) if (adapt := _offered("engines.dialects", name, "adapt")) else dialect
        db: AlchemyDatabase = (_offered("engines", dialect.name, "DATABASE") or AlchemyDatabase)(
            connection, dialect, schema
        )
        db.start(like)
    except BaseException:
        _discard(connection)
        raise
    return db


def _offered(package: str, engine: str, attribute: str) -> Any:
    module = f"sqlfuzzy.{package}.{engine}"
    return getattr(import_module(module), attribute, None) if engine.isidentifier() and find_spec(module) else None


def _new_connection(engine: sa.Engine) -> sa.Connection:
    """From a pool of its own, so that it is never one that the caller is using, and its settings die with it."""
    pool = engine.pool.recreate()
    pool.logger = logging.Logger("silent", logging.CRITICAL)  # it would print a traceback for a lost connection
    try:
        return sa.Connection(engine, pool.connect())
    except Exception as error:  # each driver has its own, and raises TypeError for an unknown option
        cause = without_secrets(_words(error), engine.url)
        raise DatabaseError(f"Cannot connect to {without_secrets(str(engine.url), engine.url)}: {cause}") from None


def _discard(connection: sa.Connection) -> None:
    with suppress(sa.exc.SQLAlchemyError):  # it may be lost already
        if not connection.invalidated:
            connection.detach()
        connection.close()


class AlchemyDatabase(Database):
    def __init__(self, connection: sa.Connection, dialect: Dialect, schema: tuple[str, ...]) -> None:
        super().__init__(dialect, schema)
        self.connection = connection
        self.cleanup.callback(lambda: _discard(self.connection))
        self._in_transaction = False
        self._lost: str | None = None
        self.place: Place = None
        self._session: Any = None
        self._waiter: Waiter | None = None

    def start(self, like: sa.Connection | Place) -> None:
        if not isinstance(like, sa.Connection):
            self.place = like
        elif select := self.render.sql.current_place():
            idle = not like.in_transaction()
            with self._translated():
                self.place = tuple(like.exec_driver_sql(str(select)).one())
                if idle:
                    like.rollback()
        self._set_up()
        if self._can_cancel():
            self._waiter = Waiter(self._cancel, self.cleanup)

    def _set_up(self) -> None:
        sql = self.render.sql
        # Or else the driver would look for parameters at each % in the user's values.
        self.connection.execution_options(no_parameters=True, stream_results=False)
        if self.dialect.isolation:
            self.connection.execution_options(isolation_level=self.dialect.isolation)
        for statement in statements(sql.session()):
            self._execute(statement)
        if self.place and (use := sql.use(*self.place)):
            self._execute(use)
        for statement in statements(sql.tuning()):
            with suppress(SqlfuzzyError):  # not every version has every setting
                self._execute(statement)
        if select := sql.session_id():
            [(self._session,)] = self._fetch(select)

    def _execute(self, sql: Sql) -> int:
        return self._committed(lambda: self.connection.exec_driver_sql(str(sql)).rowcount)

    def _fetch(self, sql: Sql) -> list[Row]:
        return self._committed(lambda: [self._row(row) for row in self.connection.exec_driver_sql(str(sql))])

    def _row(self, values: Iterable[Any]) -> Row:
        return tuple(values)

    def stream(self, sql: Sql) -> Generator[list[Row], None, None]:
        self._ready()
        options = {"stream_results": True}
        with self._translated():
            try:
                with self._patiently(lambda: self.connection.exec_driver_sql(str(sql), None, options)) as result:
                    while batch := self._patiently(lambda: result.fetchmany(BATCH)):
                        yield [self._row(row) for row in batch]
            finally:
                self.connection.rollback()

    @contextmanager
    def exclusively(self) -> Iterator[bool]:
        lock, unlock = self.render.sql.lock(self.schema), self.render.sql.unlock(self.schema)
        try:
            with self._transaction() if self.dialect.rolls_back_ddl else nullcontext():
                if lock and self._fetch(lock) != [(1,)]:
                    raise DatabaseError("Another run has been holding the catalog for too long. Try again.")
                yield bool(lock)
        finally:
            if unlock:
                with suppress(SqlfuzzyError):
                    self._fetch(unlock)

    def execute_together(self, statements: Sequence[Sql]) -> None:
        with self._transaction():
            super().execute_together(statements)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            self._in_transaction = True
            yield
            self._in_transaction = False
            self._committed(lambda: None)
        finally:
            self._in_transaction = False
            with suppress(SqlfuzzyError):
                self._committed(lambda: self.connection.rollback())

    def _committed(self, work: Callable[[], T]) -> T:
        """Nothing stays open between statements, so that no lock is held while Python thinks."""

        def whole() -> T:
            try:
                result = work()
                if commits:
                    self.connection.commit()
            except BaseException:
                self.connection.rollback()
                raise
            return result

        self._ready()
        commits = not self._in_transaction
        with self._translated():
            return self._patiently(whole)

    def _ready(self) -> None:
        if self._lost:
            raise DatabaseError(self._lost)
        if self.connection.invalidated:  # by Ctrl-C inside the driver, and the run has yet to clean up
            self._reconnect()

    def _reconnect(self) -> None:
        _discard(self.connection)
        self.connection = _new_connection(self.connection.engine)
        self._set_up()

    def _patiently(self, work: Callable[[], T]) -> T:
        return self._waiter(work) if self._waiter else work()

    def _can_cancel(self) -> bool:
        return self._session is not None

    def _cancel(self) -> None:
        other = _new_connection(self.connection.engine)
        try:
            other.exec_driver_sql(self.render.sql.cancel(self._session))
            other.commit()
        finally:
            _discard(other)

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        def listed() -> list[str]:
            inspector, place = sa.inspect(self.connection), ".".join(schema) or None
            names = inspector.get_table_names(place)
            with suppress(NotImplementedError):
                names += inspector.get_view_names(place)
            return names

        return self._committed(listed)

    def describe_table(self, table: Ident) -> list[Column]:
        self.check(self.render.spell(table))
        place = ".".join(table.parts[:-1]) or None
        columns = self._committed(lambda: sa.inspect(self.connection).get_columns(table.parts[-1], place))
        return [Column(column["name"], kind_of_type(column["type"])) for column in columns]

    def describe(self, relation: Sql) -> list[Column]:
        """Drivers share no names for types, but they all give Python's own values."""
        columns, theirs = [], self.connection.dialect
        for name, type_code, _, size, _, scale, _ in self._description(relation):
            name = theirs.normalize_name(name) if theirs.requires_name_normalize else name
            if not isinstance(type_code, type):
                values = self._fetch(self.render("engines/statements/a_value", relation=relation, column=Ident(name)))
                type_code = type(values[0][0]) if values else str
            columns.append(Column(name, kind_of_value(type_code, size, scale)))
        return columns

    def _description(self, relation: Sql, **options: Any) -> list[Any]:
        def described() -> list[Any]:
            probe = str(self.render("engines/statements/no_rows", relation=relation))
            with self.connection.exec_driver_sql(probe, None, options) as result:
                return list(result.cursor.description)

        return self._committed(described)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.SQLAlchemyError as error:
            words = without_secrets(_words(error), self.connection.engine.url)
            if getattr(error, "connection_invalidated", False):
                self._lost = f"The connection to the database was lost: {words}"
                raise DatabaseError(self._lost) from None
            # A data error comes from the user's values or SQL, where the others come from the machine.
            raise (InputError if isinstance(error, sa.exc.DataError) else DatabaseError)(words) from None


def _words(error: Exception) -> str:
    """The driver's own words, without their number and their excerpt of our SQL."""
    error = getattr(error, "orig", None) or error
    numbered = len(error.args) == 2 and isinstance(error.args[0], int)
    return str(error.args[1] if numbered else error).partition("\nLINE ")[0].strip()

"""Firebird's signals, conflicts and bytes."""

import random
import signal
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from sqlfuzzy.database import Row
from sqlfuzzy.database.alchemy import AlchemyDatabase
from sqlfuzzy.errors import DatabaseError
from sqlfuzzy.render import Sql

T = TypeVar("T")


class FirebirdDatabase(AlchemyDatabase):
    def _set_up(self) -> None:
        # As it connects, Firebird's library takes over these signals, to shut itself down before we could clean up.
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(ValueError, TypeError):  # not the main thread, or not Python's handler
                signal.signal(number, signal.getsignal(number))
        super()._set_up()

    def _execute(self, sql: Sql) -> int:
        once = partial(super()._execute, sql)
        return once() if self._in_transaction else self._despite_conflicts(once)

    def execute_together(self, statements: Sequence[Sql]) -> None:
        self._despite_conflicts(partial(super().execute_together, statements))

    def _despite_conflicts(self, work: Callable[[], T]) -> T:
        # Statements that make or drop different tables at once may still meet in the system tables.
        for _ in range(20):
            try:
                return work()
            except DatabaseError as error:
                if "conflicts with concurrent update" not in str(error):
                    raise
                # After a commit that failed, SQLAlchemy leaves the transaction open.
                self.connection.dialect.do_rollback(self.connection.connection)
                time.sleep(random.random() / 20)
        return work()

    def _row(self, values: Iterable[Any]) -> Row:
        # Categories are stored as bytes, which alone compare exactly.
        return tuple(value.decode(errors="replace") if isinstance(value, bytes) else value for value in values)


DATABASE = FirebirdDatabase

"""Firebird's signals, conflicts and bytes."""

import random
import signal
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.database import Row
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.errors import DatabaseError

T = TypeVar("T")
_ATTEMPTS = 30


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
        """Of two clients that make a table at once, one fails at its commit, whatever the names."""
        attempt = 0
        while True:
            try:
                return work()
            except DatabaseError as error:
                if self._lost:
                    raise
                # A failed commit leaves its transaction open, and wrong table numbers in the connection's cache.
                self._reconnect()
                if "conflicts with concurrent update" not in str(error) or (attempt := attempt + 1) == _ATTEMPTS:
                    raise
                time.sleep(random.random() * attempt / 10)

    def _row(self, values: Iterable[Any]) -> Row:
        # Categories are stored as bytes, which alone compare exactly.
        return tuple(value.decode(errors="replace") if isinstance(value, bytes) else value for value in values)


DATABASE = FirebirdDatabase

"""What DuckDB and SQLite have in common."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlfuzzy.engines.database import Database, statements
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import SqlfuzzyError


class EmbeddedDatabase(Database):
    _scratch: str | None = None

    def scratch(self) -> tuple[str, ...]:
        # A database of its own, which spills to disk like TEMP tables. Those would outlive a run on a lent connection.
        if self._scratch is None:
            name = f"sqlfuzzy_work_{os.urandom(4).hex()}"
            self.cleanup.callback(self._undo, self.render.sql.detach(Ident(name)))
            for statement in statements(self.render.sql.attach_scratch(Ident(name))):
                self._execute(statement)
            self._scratch = name
        return (self._scratch,)

    @contextmanager
    def exclusively(self) -> Iterator[bool]:
        try:
            self._execute(self.render.sql.begin())
            yield True
            self._execute(self.render.sql.commit())
        except BaseException:
            self._undo(self.render.sql.rollback())
            raise

    def _undo(self, sql: Sql) -> None:
        # After a fatal error nothing runs, and that error is the one to tell.
        with suppress(SqlfuzzyError):
            self._execute(sql)

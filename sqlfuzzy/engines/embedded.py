"""What the engines that run in this process have in common."""

import os
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from sqlfuzzy.engines.database import Database, split_statements
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import InputError, SqlfuzzyError

# The options of a file's URL.
Options = Mapping[str, str]
WORKSPACE_ADVICE = "To keep the run elsewhere, add --workspace FILE."


class EmbeddedDatabase(Database):
    """A database file, or a connection that the caller lent."""

    _scratch: str | None = None

    @classmethod
    @abstractmethod
    def open(
        cls,
        path: Path,
        schema: tuple[str, ...],
        *,
        write: bool,
        source: Path | None = None,
        options: Options | None = None,
        max_mode: int | None = None,
    ) -> Self:
        """Opens a file. With a `source`, the file is a workspace, to which the source is attached read-only.

        The file loses any permission that `max_mode` lacks.
        """

    @classmethod
    @abstractmethod
    def borrow(cls, connection: Any, schema: tuple[str, ...]) -> Self:
        """Works on the caller's connection. `close` leaves that open, with its settings as they were."""

    def is_workspace(self) -> bool:
        return bool(self.source_schema)

    def scratch(self) -> tuple[str, ...]:
        # An attached database spills to disk like TEMP tables do. Those would outlive a run on a lent connection.
        if self._scratch is None:
            name = f"sqlfuzzy_work_{os.urandom(4).hex()}"
            self.cleanup.callback(self._try_execute, self.render.sql.detach(Ident(name)))
            for statement in split_statements(self.render.sql.attach_scratch(Ident(name))):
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
            self._try_execute(self.render.sql.rollback())
            raise

    def _try_execute(self, sql: Sql) -> None:
        # After a fatal error no clean-up runs, and the first error is the one to report.
        with suppress(SqlfuzzyError):
            self._execute(sql)


def restrict_permissions(path: Path, max_mode: int | None) -> None:
    """Removes from a file each permission that `max_mode` lacks."""
    if max_mode is None or os.name != "posix":
        return
    mode = path.stat().st_mode & 0o777
    try:
        if mode & ~max_mode:
            path.chmod(mode & max_mode)
    except OSError as error:
        raise InputError(
            f"More users may read {path} than its source, and that cannot be changed: {error.strerror}. "
            + WORKSPACE_ADVICE
        ) from None

"""The files and the connections of embedded engines."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.embedded import EmbeddedDatabase, Options
from sqlfuzzy.engines.registry import database_class
from sqlfuzzy.sources.source import PathLike, Source
from sqlfuzzy.sources.workspace_file import WorkspaceFile


class DatabaseFile(Source):
    """A database file. Its runs are in the file itself, or in a workspace of the same engine."""

    def __init__(self, engine: str, path: Path, workspace: PathLike | None, schema: str | None, options: Options):
        super().__init__(schema)
        self._engine: type[EmbeddedDatabase] = database_class(engine)
        self._options = options
        self.path = path.resolve()
        if workspace is not None and Path(workspace).expanduser().resolve() != self.path:
            self._workspace_file = WorkspaceFile(workspace, engine)
            self.data_file = str(self.path)

    def _connect(self, *, write: bool, create: bool) -> Database:
        if self._workspace_file is None:
            return self._engine.open(self.path, self.schema, write=write, options=self._options)
        file = self._workspace_file
        max_mode = file.prepare(self.data_file, [self.path], create=create)
        return self._engine.open(
            file.path, self.schema, write=write, source=self.path, options=self._options, max_mode=max_mode
        )

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with closing(self._engine.open(self.path, self.schema, write=False, options=self._options)) as db:
            yield db


class BorrowedConnection(Source):
    """The caller's own connection to an embedded engine."""

    def __init__(self, engine: str, connection: object, schema: str | None) -> None:
        super().__init__(schema)
        self._engine: type[EmbeddedDatabase] = database_class(engine)
        self._connection = connection

    def _connect(self, *, write: bool, create: bool) -> Database:
        return self._engine.borrow(self._connection, self.schema)

"""The file that holds the runs of a source which cannot hold them itself."""

import os
import stat
from functools import reduce
from operator import and_
from pathlib import Path

from sqlfuzzy.model.database_files import engine_of_file
from sqlfuzzy.model.errors import InputError

_ENGINE_TITLES = {"duckdb": "DuckDB", "sqlite": "SQLite"}


class WorkspaceFile:
    """A workspace's path, which is checked before it is opened, and removed if its first run fails."""

    def __init__(self, path: str | os.PathLike[str], engine: str) -> None:
        self.path = Path(path).expanduser().resolve()
        self._engine = engine
        self._is_new = False

    def prepare(self, data_file: str | None, paths: list[Path], *, create: bool) -> int | None:
        """Raises unless the workspace may be opened, and returns the permissions that it may keep, or None for any.

        `data_file` names the source, and `paths` are its files.
        """
        self._is_new = not self.path.exists()
        if self._is_new and not create:
            raise InputError(
                f"There is no run of {data_file or 'this source'}: {self.path} does not exist. Mine it first."
            )
        try:
            # Given a CSV, DuckDB would open a database in memory, and the run would be lost.
            is_other_file = not self._is_new and engine_of_file(self.path) != self._engine
            if is_other_file and (self._engine != "sqlite" or self.path.stat().st_size):  # SQLite's start out empty
                title = _ENGINE_TITLES[self._engine]
                raise InputError(f"{self.path} is not a {title} file. Name another file with --workspace.")
            if create and paths:
                return reduce(and_, (self._mode_for_readers_of(path.resolve()) for path in paths))
        except OSError as error:
            raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from None
        return stat.S_IRWXU if self._is_new else None

    def _mode_for_readers_of(self, source: Path) -> int:
        """Returns permissions that let nobody read the workspace who cannot read the source."""
        if os.name != "posix":
            return 0o777
        if not self._is_new:
            group = self.path.stat().st_gid
        elif self.path.parent.stat().st_mode & stat.S_ISGID:
            group = self.path.parent.stat().st_gid
        else:
            group = os.getegid()
        # A folder that holds both files keeps the same users from both.
        folders = [folder for folder in source.parents if folder not in self.path.parents]
        needs = [(source, stat.S_IRGRP, stat.S_IROTH), *((folder, stat.S_IXGRP, stat.S_IXOTH) for folder in folders)]
        mode = 0o777
        for path, group_bit, others_bit in needs:
            status = path.stat()
            if not status.st_mode & others_bit:
                mode &= ~stat.S_IRWXO
            if not status.st_mode & (group_bit if status.st_gid == group else others_bit):
                mode &= ~stat.S_IRWXG
        return mode

    def remove_if_new(self) -> None:
        if self._is_new:
            self.path.unlink(missing_ok=True)
            Path(f"{self.path}.wal").unlink(missing_ok=True)

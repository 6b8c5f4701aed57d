"""A folder or a pattern, whose files are the parts of one table."""

import glob
import re
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.compression import inner_suffix, stem

_SUFFIXES = (".parquet", ".csv", ".tsv")
_WILDCARDS = re.compile(r"[*?]|\[.+?\]")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def is_pattern(path: Path) -> bool:
    """Returns whether the path has wildcards. The name of a file that exists is never a pattern."""
    return bool(_WILDCARDS.search(str(path))) and not path.exists()


class Files(NamedTuple):
    """The files of one table: one, or those of a folder or a pattern."""

    name: str  # for messages
    label: str  # names the table and its workspace
    root: Path  # the folder that holds them all
    paths: list[Path]

    @classmethod
    def of(cls, path: Path) -> Self:
        """Finds the files. It leaves out hidden ones, and marks such as _SUCCESS."""
        if path.is_dir():
            root = path.resolve()
            found = [each for each in root.rglob("*") if inner_suffix(each, look_inside=False) in _SUFFIXES]
            name = label = root.name
        elif is_pattern(path):
            root = next(folder for folder in path.parents if not is_pattern(folder))
            pattern = str(path.relative_to(root))
            root = root.resolve()
            found = [root / each for each in glob.iglob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
            name = path.name
            label = _WILDCARDS.sub("", stem(path)).strip("_-. ") or root.name
        else:
            root = path.parent.resolve()
            return cls(path.name, stem(path), root, [root / path.name])  # a link's own name tells the format
        paths = sorted(each for each in found if each.is_file() and _is_data(each.relative_to(root)))
        return cls(name, label, root, paths)

    def check_alike(self) -> None:
        """Raises unless the files are all Parquet or all CSV."""
        if not self.paths:
            raise InputError(f"There are no Parquet or CSV files in {self.name}.")
        by_suffix = {inner_suffix(path, look_inside=False): path for path in self.paths}
        if len(by_suffix) > 1:
            first, second, *_ = map(self.relative, by_suffix.values())
            raise InputError(
                f"{self.name} has files of several kinds, such as {first} and {second}. "
                f"Name those of one table with a pattern in quotes, such as '*{next(iter(by_suffix))}'."
            )

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root))

    def partitions(self, path: Path) -> dict[str, str]:
        """Returns the columns and values that folders such as `year=2024` give to a file below the root."""
        pairs = (folder.split("=", 1) for folder in path.relative_to(self.root).parts[:-1] if "=" in folder)
        return {key: "" if value == _NO_PARTITION else unquote(value) for key, value in pairs}


def _is_data(path: Path) -> bool:
    is_hidden = any(part.startswith((".", "_")) and "=" not in part for part in path.parts)
    return not is_hidden and ".sqlfuzzy.duckdb" not in path.name

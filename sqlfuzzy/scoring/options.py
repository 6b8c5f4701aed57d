"""The options of `apply`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlfuzzy.model.filters import Scoring
from sqlfuzzy.model.options import option, switch
from sqlfuzzy.model.settings import Selection

# How a file is read. Those that are not given are the run's own.
FILE_OPTIONS = ("encoding", "names", "missing", "date_order", "decimal")


def _as_for_mine(name: str) -> Any:
    [declared] = (each.metadata["option"] for each in fields(Selection) if each.name == name)
    return option(*declared)


@dataclass(frozen=True, kw_only=True)
class Applying(Scoring):
    """Which rows to score, how to read them, and where the scores go."""

    view: bool = switch("Make NAME a view over TABLE, which reads none of the run's objects.")
    replace: bool = switch("Replace NAME, if apply made it.")
    encoding: str | None = _as_for_mine("encoding")
    names: Sequence[str] = _as_for_mine("names")
    missing: Sequence[str] = _as_for_mine("missing")
    date_order: str | None = _as_for_mine("date_order")
    decimal: str | None = _as_for_mine("decimal")

    @property
    def for_files(self) -> dict[str, Any]:
        """Those of the options for reading a file that are given."""
        return {name: getattr(self, name) for name in FILE_OPTIONS if getattr(self, name)}

"""Writes a run as one HTML page that works offline."""

from pathlib import Path
from typing import NamedTuple

from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.report.explorer.content import gather
from sqlfuzzy.report.explorer.document import assemble, check_free, save
from sqlfuzzy.sources.source import PathLike
from sqlfuzzy.store.run import StoredRun


class Page(NamedTuple):
    path: Path
    notes: list[str]  # what it lacks


def explore(run: StoredRun, output: PathLike, filter: RuleFilter, *, show_query: bool = False) -> Page:
    path = Path(output).expanduser()
    check_free(path)
    content = gather(run, filter, show_query)
    save(path, assemble(content))
    notes = [*content["source_notes"], content["left_out"]]
    return Page(path, [note for note in notes if note])

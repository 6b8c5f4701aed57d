"""Reading a run's source for the explorer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlfuzzy.datasets.dataset import SourceUnavailableError as SourceGoneError
from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

__all__ = ["SourceGoneError", "reread"]


@contextmanager
def reread(run: StoredRun, items: Iterable[Item]) -> Iterator[Ident | Sql]:
    with open_dataset(run).read_unchanged(items) as records:
        yield records.values

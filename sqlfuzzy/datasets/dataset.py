"""The interface to a run's records, for every command that reads them again or reads others in their place."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from math import isclose
from typing import ClassVar, NamedTuple

from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.datasets.records import ValueRecords
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import TOLERANCE, Attribute, Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.run import StoredRun

# The columns to read: each one's number o, and what `Dataset.value` gives for it.
Columns = Mapping[Sql, Sql]
Supports = Mapping[tuple[Item, ...], float]


class SourceUnavailableError(InputError):
    """The records that a run mined can no longer be read: the source is gone, or has changed."""


class Label(NamedTuple):
    """A column that tells records apart."""

    column: Sql  # its name in the SELECT
    needs: Columns  # what the SELECT must read for it


class Grouping(NamedTuple):
    """A value that records share when they are not independent of each other."""

    label: Label
    is_day: bool  # its values are dates, read as 20240131


def column_number(o: int) -> Sql:
    return Sql(f"{o:d}")


class Dataset(ABC):
    """A relation, read as a run's terms need it. There is a subclass for each kind of data.

    The relation is the run's own source unless another is given. With a `key`, the records are there to be scored:
    each is kept, has no weight, and is named by the column `record_key`.
    """

    unit: ClassVar[str]  # what a record is called
    # Whether a record with no value in a column lies below all its terms, as a basket without the item does.
    absence_is_a_value: ClassVar[bool] = False

    def __init__(self, run: StoredRun, relation: Relation | None = None, key: Column | None = None) -> None:
        self.run = run
        self.db = run.db
        self.other = relation
        self.key = key
        self.weighted = run.weighted and key is None

    @staticmethod
    @abstractmethod
    def materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Materialized:
        """Chooses the terms for a new run, and reads the relation once for mining."""

    @classmethod
    def materialize_appended(
        cls, job: Job, whole: Relation, spec: list[Attribute] | None, new_rows: Relation, earlier: StoredRun
    ) -> tuple[Materialized, Materialized | None]:
        """As `materialize`, for a run's source that has grown. It also returns the new records, if there are any."""
        data = cls.materialize(job, whole, spec)
        try:
            return data, data.over(new_rows, {item.item for item in data.supports(0.0)})
        except InputError:  # the whole has no fault, so the new rows just make no record
            return data, None

    @staticmethod
    def columns_read(relation: Relation, spec: list[Attribute] | None, selection: Selection) -> list[Column]:
        """The columns with plain values that `materialize` may read."""
        return [column for column in relation.columns if column.kind != "other"]

    @staticmethod
    @abstractmethod
    def suggest(db: Database, relation: Relation, spec: list[Attribute] | None, selection: Selection) -> str:
        """The terms that `materialize` would choose, as the text of a spec. It creates nothing."""

    @abstractmethod
    def value(self, item: Item) -> Sql:
        """What `select` needs to read the item's column."""

    @abstractmethod
    def select(self, columns: Columns) -> Sql:
        """A SELECT with a row for each record: x<o> for each column, and `weight` or `record_key` if there is one."""

    @abstractmethod
    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        """The columns that identify a record on screen, by name. `show` is what the user asked for."""

    def groupings(self) -> dict[str, Grouping]:
        """The ways in which records may belong together, such as by day or by customer, by their columns."""
        return {}

    def is_presence(self, item: Item) -> bool:
        """Whether the item says only that a record holds something."""
        return False

    def view_columns(self, items: Sequence[Item]) -> list[Ident] | None:
        """The items' columns in <run>_degrees, if plain means over that view give their supports."""
        return None

    @contextmanager
    def read(self, items: Iterable[Item], labels: Iterable[Label] = ()) -> Iterator[ValueRecords]:
        """Reads the values of these items from the relation as it is now."""
        items = list(items)
        columns = {column_number(item.o): self.value(item) for item in items}
        for label in labels:
            columns.update(label.needs)
        with ExitStack() as stack:
            try:
                values = stack.enter_context(read_once(self.db, self.select(columns)))
                records = ValueRecords(self.db, values, (item.o for item in items), self.weighted)
            except (DatabaseError, InputError) as error:
                if self.other:
                    raise
                raise SourceUnavailableError(f"{self._source} can no longer be read: {error}") from None
            yield records

    @contextmanager
    def read_unchanged(self, items: Iterable[Item], known: Supports | None = None) -> Iterator[ValueRecords]:
        """As `read`, but raises unless the records are still those that were mined. See `describe_change`."""
        items = list(items)
        with self.read(items) as records:
            if change := self.describe_change(records, items, known):
                raise SourceUnavailableError(f"{change} Mine it again.")
            yield records

    def describe_change(
        self, records: ValueRecords, items: Iterable[Item], known: Supports | None = None
    ) -> str | None:
        """How the records differ from those that were mined, or None if they do not.

        It compares their number and weight, the support of each frequent term of the items' columns, and any further
        supports that are `known` from the run.
        """
        size, mined = records.size, self.run.manifest.rows
        if not size.total:
            raise SourceUnavailableError(f"{self._source} no longer has any rows.")
        if size.rows != mined:
            return f"The source has changed since the run: it had {mined:,} {self.unit}s and has {size.rows:,}."
        columns = {item.o for item in items}
        expected = {(item,): support for item, support in self.run.item_supports(columns).items()} | dict(known or {})
        now = records.supports(list(expected), self.run.tnorm)
        same = all(isclose(a, b, abs_tol=TOLERANCE) for a, b in zip(now, expected.values(), strict=True))
        if same and isclose(size.total, self.run.evidence.total):
            return None
        return "The source has changed since the run: values differ."

    @property
    def _source(self) -> str:
        return f"The source of the run {self.run.entry.name}"

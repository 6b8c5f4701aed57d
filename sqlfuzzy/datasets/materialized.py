"""Fuzzy materialization's result: a snapshot of the records, as the algorithm sees it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.datasets.records import Records, Size
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.terms import Item, Term, category
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.job import Job

# A rarer category could single out a record, so a run does not store its name unless it is frequent.
MIN_RECORDS_TO_NAME = 5


class Cells(NamedTuple):
    """A sample of the records in a coarse form, which steers the guided search. No figure of a run comes from it.

    A cell is a category, a short stretch of a number's values, or a basket's item. A record is in a few cells, and
    an item has one degree throughout a cell.
    """

    records: Ident  # r, weight, and y1, y2, …: the degrees of the outcomes
    cells: Ident  # r, cell
    degrees: Ident  # item, cell, degree
    record_count: int
    cell_count: int  # the rows of `cells`


CELL_LAYOUT = {"r": "integer", "cell": "integer"}
CELL_DEGREES_LAYOUT = {"item": "integer", "cell": "integer", "degree": "double"}


@dataclass(kw_only=True)
class Materialized(ABC):
    """The items of a run in the making, and their degrees. All its tables are work tables."""

    unit: ClassVar[str]
    default_min_support: ClassVar[float]

    job: Job
    relation: Relation  # what later commands read in the source's place
    size: Size
    items_table: Ident  # item, o, side: every item
    item_totals: Ident  # i1, o, total: the sum of each item's degrees
    is_crisp: bool  # every degree is 0 or 1

    @property
    @abstractmethod
    def degrees(self) -> Table | Holdings:
        """What the counting plans read."""

    @property
    @abstractmethod
    def records(self) -> Records:
        """The same records, for any other sums."""

    @property
    @abstractmethod
    def width(self) -> float:
        """The number of cells that the average record is in."""

    @abstractmethod
    def supports(self, min_support: float) -> dict[Item, float]:
        """The items that may be in a candidate and have this much support, with their supports."""

    @abstractmethod
    def cells(self, items: Sequence[Item], outcomes: Sequence[Item], max_rows: int, rare: Item | None) -> Cells:
        """A sample of about `max_rows` records, as `Records.sample` takes it, in the cells of these items."""

    @property
    def mean_item(self) -> Item | None:
        """The item that stands for the number of --mean."""
        return None

    def weighted_by(self, item: Item, items: set[int]) -> Self:
        """The same records with each weight multiplied by the degree of `item`, ready to count itemsets of `items`."""
        raise NotImplementedError

    def degrees_of(self, items: set[int]) -> Table | Holdings:
        """As `degrees`, for candidates that have only these items."""
        return self.degrees

    @abstractmethod
    def over(self, relation: Relation, items: set[int]) -> Self:
        """The records of another relation with the same columns, ready to count itemsets of these items."""

    @abstractmethod
    def held_out(self, items: set[int]) -> Self:
        """The records that --holdout set aside, ready to count itemsets of these items."""

    @abstractmethod
    def with_squared_weights(self, items: set[int]) -> Self:
        """The same records with each weight squared, ready to count itemsets of these items."""

    @abstractmethod
    def publish(self, frequent: Ident) -> Ident:
        """Makes <run>_items, which it returns, and <run>_degrees. `frequent` is F1."""

    @abstractmethod
    def manifest_fields(self) -> dict[str, Any]:
        """The fields of the manifest that depend on the kind of data."""

    def forbidden_pairs(self) -> Ident | None:
        """A table of the pairs (i1 < i2) that may not share an itemset, other than those of one column."""
        return None


def lasting(job: Job, relation: Relation, needed: Collection[str]) -> Relation:
    """The relation in a form that later commands can read: itself, or else a copy of the needed columns."""
    if not relation.is_temporary:
        return relation
    columns = [column for column in relation.columns if column.name in needed or job.db.is_in_memory]
    names = dict.fromkeys(name for column in columns for name in (column.name, column.written) if name)
    copy = job.writer.table_as("source", job.db.render("datasets/copy", relation=relation.sql, names=names))
    return replace(relation, sql=job.db.render.spell(copy), columns=columns)


def is_category(term: Term) -> bool:
    """Whether a term is one value of its column, and is named after it."""
    return len(term.arguments) == 1 and term == category(term.arguments[0])

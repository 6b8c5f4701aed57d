"""Fuzzy materialization's result: a snapshot of the records, as the algorithm sees it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.datasets.records import Records, Size
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.job import Job

# A rarer category could single out a record, so a run does not store its name unless it is frequent.
MIN_RECORDS_TO_NAME = 5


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

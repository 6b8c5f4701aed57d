"""What every counting plan for a table starts from."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlfuzzy.counting.cost_model import TRAITS
from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.job import Job

# For the t-norms that are sums of codes: the sum from which the result is 0.
_ZERO = {"lukasiewicz": 1, "yager": 1, "drastic": 2}


class Form(NamedTuple):
    """How sql/plans/stepwise.sql.j2 takes a t-norm apart."""

    norm: TNorm
    kind: str
    zero: int | None


@dataclass
class Task:
    job: Job
    table: Table
    min_support: float

    def __post_init__(self) -> None:
        self.db, self.writer, self.rows = self.job.db, self.job.writer, self.table.rows
        self.items = self.table.frequent_items(self.min_support)
        norm = self.job.tnorm
        # Past these, Yager's codes lose digits or underflow.
        kind = norm.name if norm.name in TRAITS and 0.01 <= (norm.w or 1) <= 16 else "other"
        self.form = Form(norm, kind, _ZERO.get(kind))
        self.costs, self.traits = self.db.dialect.costs, TRAITS[kind]

    def support(self, item: Item) -> float:
        return self.table.sums[item.item] / self.table.total

    def density(self, item: Item) -> float:
        """About the share of rows where the item is above 0."""
        return min(1.0, self.support(item) * (1 if item.definition.is_crisp else 1.6))

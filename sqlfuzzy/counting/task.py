"""What the counting plans start from: the degrees, the minimum support and the engine's costs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sqlfuzzy.counting.level import Level
from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item, with_tolerance
from sqlfuzzy.store.job import Job

# Outside this range of its parameter, Yager's codes lose digits or underflow.
MIN_YAGER, MAX_YAGER = 0.01, 16
MAX_SUM_SIZE = 2
SUBTRACTION_NOISE = 1e-12  # as a share of the total
MEAN_POSITIVE_DEGREE = 0.625  # of a typical fuzzy term, over the rows where it is above 0


class Form(NamedTuple):
    """How sql/counting/stepwise.sql.j2 takes a t-norm apart, and what that does to the work."""

    norm: TNorm
    kind: str
    zero: int | None  # if the t-norm is a sum of codes, the sum from which its result is 0
    effort: float  # the cost of one value, relative to the product's
    positive_share: float  # the share of pairs of fuzzy degrees whose t-norm is above 0
    support_power: float  # a fuzzy item lowers an itemset's support as if its own were raised to this

    @property
    def sum_size(self) -> float:
        """The length of one SUM's expression, relative to the product's."""
        return min(self.effort, MAX_SUM_SIZE)


# The fields of Form from `zero` on, by kind.
FORMS = {
    "product": (None, 1.0, 1.0, 0.93),
    "min": (None, 3.0, 1.0, 0.72),
    "lukasiewicz": (1, 2.6, 0.6, 1.2),
    "drastic": (2, 2.6, 0.35, 1.6),
    "yager": (1, 5.0, 0.85, 0.93),
    "other": (None, 30.0, 1.0, 0.72),
}


@dataclass
class Task:
    """The part that does not depend on the shape of the degrees."""

    job: Job
    min_support: float
    levels: list[Level]  # those counted so far, from level 1
    exhaustive: bool  # each level has all of Apriori's candidates, and not a few picked ones
    # Every candidate's sum is wanted, frequent or not. The minimum support then only guides the choice of a plan.
    keeps_all: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        self.db = self.job.db
        self.writer = self.job.writer
        self.costs = self.db.dialect.costs


@dataclass
class TableTask(Task):
    """Counting in a table's rows."""

    table: Table

    def __post_init__(self) -> None:
        super().__post_init__()
        self.rows = self.table.rows
        self.items = self.table.frequent_items(0.0 if self.keeps_all else self.min_support)
        self.column_count = len({item.o for item in self.items})
        self.max_length = min(self.job.settings.max_length or self.column_count, self.column_count)
        norm = self.job.tnorm
        kind = norm.name if norm.name in FORMS and MIN_YAGER <= (norm.w or 1) <= MAX_YAGER else "other"
        form = Form(norm, kind, *FORMS[kind])
        self.form = form._replace(effort=1 + (form.effort - 1) * self.costs.arithmetic_share)

    @property
    def noise(self) -> float:
        """The most that subtraction may leave of a sum that is really 0."""
        return SUBTRACTION_NOISE * self.table.total

    def support(self, item: Item) -> float:
        return self.table.sums[item.item] / self.table.total

    def density(self, item: Item) -> float:
        """Estimates the share of rows where the item is above 0."""
        return min(1.0, self.support(item) / (1 if item.definition.is_crisp else MEAN_POSITIVE_DEGREE))


@dataclass
class BasketTask(Task):
    """Counting in baskets."""

    holdings: Holdings
    _occurrences: list[float] = field(default_factory=list)

    @property
    def min_total(self) -> float:
        """The smallest sum that is wanted."""
        return 0.0 if self.keeps_all else with_tolerance(self.min_support) * self.holdings.total

    @property
    def max_length(self) -> int:
        return self.job.settings.max_length or self.levels[0].frequent_count

    @cached_property
    def supports(self) -> list[list[float]]:
        """The supports of the frequent items, by column."""
        columns: dict[int, list[float]] = {}
        for o, support in self.db.query("counting/baskets/supports", frequent=self.levels[0].frequent):
            columns.setdefault(o, []).append(float(support))
        return list(columns.values())

    def occurrences(self) -> list[float]:
        """Returns how many frequent itemsets the average basket holds, for each level counted so far."""
        for level in self.levels[len(self._occurrences) :]:
            [(total,)] = self.db.query("counting/baskets/occurrences", frequent=level.frequent)
            self._occurrences.append(float(total or 0))
        return self._occurrences

"""What the ways of counting have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import comb, inf

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.datasets.degrees import Holdings, slices
from sqlfuzzy.engines.render import Sql, numbered
from sqlfuzzy.store.job import Job

BITS = 63  # what a signed BIGINT holds
FEW_LINES = 500_000


class Method(ABC):
    name: str
    needs = ""  # what `can_count` asks, in words

    def __init__(self, job: Job, holdings: Holdings, least: float, first: Level) -> None:
        self.job, self.holdings, self.least, self.first = job, holdings, least, first
        self.slices = slices(job, holdings.basket_count, holdings.size)
        self.counts_bits = hasattr(job.db.render.sql, "bit_count")

    @property
    def is_small(self) -> bool:
        return self.holdings.size <= FEW_LINES

    def can_count(self) -> bool:
        return True

    def cost(self, level: Level, occurrences: Sequence[float]) -> float:
        """In steps of the bitmaps plan: one item's word for one candidate.

        `occurrences` says how many frequent itemsets of each length so far the average basket holds.
        """
        return inf

    def fits(self, level: Level) -> bool:
        """Whether what it would store is small enough. It may take a query, so only the cheapest is asked."""
        return True

    @abstractmethod
    def totals(self, level: Level) -> Sql: ...

    def render(self, template: str, **context: object) -> Sql:
        shared = {"holdings": self.holdings, "norm": self.job.tnorm}
        return self.job.db.render(f"counting/baskets/{template}", **shared, **context)

    def used(self, level: Level) -> Sql:
        """A SELECT of the items that the candidates have. C2 is vast, and has those of F1."""
        table, k = (self.first.frequent, 1) if level.k == 2 else (level.candidates, level.k)
        return self.render("used", table=table, columns=numbered("i", k))

    def has_every_pair(self, level: Level) -> bool:
        return level.k == 2 and level.candidate_count == comb(self.first.frequent_count, 2)

    def of_candidates(self, level: Level, sums: Sql) -> Sql:
        """The totals of the candidates, from sums i1 … ik, total that may be of other itemsets too."""
        singles = self.first.frequent if self.has_every_pair(level) else None
        return self.render("of_candidates", level=level, sums=sums, singles=singles)

    def add_up(self, level: Level, selects: list[Sql]) -> Sql:
        """The totals of the candidates, from the sums i1 … ik, total of each slice."""
        first, *others = selects
        sums, _ = self.job.writer.work_table("slices", itemset_layout(level.k, total="double"), first)
        for select in others:
            self.job.db.run("engines/statements/insert", table=sums, select=select)
        select = self.render("add_slices", sums=sums, k=level.k, least=self.least)
        added, _ = self.job.writer.work_table("added", itemset_layout(level.k, total="double"), select)
        self.job.writer.drop(sums)
        return self.of_candidates(level, self.job.db.render("engines/statements/all_rows", relation=added))


class Direct(Method):
    """The reference: one sum of the t-norm for each candidate."""

    name = "direct"

    def totals(self, level: Level) -> Sql:
        if level.k == 2:
            self.job.writer.index(self.holdings.table, [Sql("item"), Sql("b")])
        return self.render("direct", level=level)

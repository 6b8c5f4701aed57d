"""What the ways of counting have in common."""

from sqlfuzzy.baskets.counting.holdings import Holdings, slices
from sqlfuzzy.baskets.spelling import own_macros
from sqlfuzzy.mining.apriori import itemset_layout
from sqlfuzzy.mining.data import Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Sql


class Method:
    def __init__(self, job: Job, holdings: Holdings, least: float) -> None:
        self.job, self.holdings, self.least = job, holdings, least
        self.slices = slices(job, holdings.basket_count, holdings.size)
        self._own = own_macros(job.db)

    def render(self, template: str, **context: object) -> Sql:
        shared = {"own": self._own, "holdings": self.holdings, "norm": self.job.tnorm}
        return self.job.db.render(f"baskets/counting/{template}", **shared, **context)

    def add_up(self, level: Level, selects: list[Sql]) -> Sql:
        """The totals of the candidates, from the sums i1 … ik, total of each slice."""
        first, *others = selects
        sums, _ = self.job.owner.work("slices", itemset_layout(level.k, total="double"), first)
        for select in others:
            self.job.db.run("objects/insert", table=sums, select=select)
        select = self.render("add_slices", sums=sums, k=level.k, least=self.least)
        added, _ = self.job.owner.work("added", itemset_layout(level.k, total="double"), select)
        self.job.owner.drop_work(sums)
        return self.render("of_candidates", level=level, sums=self.job.db.render("source/all_rows", relation=added))


class Direct(Method):
    """The reference: one sum of the t-norm for each candidate."""

    def totals(self, level: Level, used: Sql) -> Sql:
        if level.k == 2:
            self.job.owner.index(self.holdings.table, [Sql("item"), Sql("b")])
        return self.render("direct", level=level)

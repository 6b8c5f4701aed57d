"""Counts from each basket's own items: the work grows with what the baskets hold, not with the candidates."""

from sqlfuzzy.baskets.counting.holdings import Holdings
from sqlfuzzy.baskets.counting.method import Method
from sqlfuzzy.mining.apriori import itemset_layout
from sqlfuzzy.mining.data import Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Ident, Sql, numbered


class Lists(Method):
    """Extends a basket's itemsets by one of its items at a time, keeping those that begin a candidate."""

    def __init__(self, job: Job, holdings: Holdings, least: float) -> None:
        super().__init__(job, holdings, least)
        self._lines: Ident | None = None
        self._begun: Ident | None = None

    def totals(self, level: Level, used: Sql) -> Sql:
        if self.job.db.dialect.needs_indexes:
            sums = self._stepwise(level, used)
        elif len(self.slices) == 1:
            sums = self._streamed(level, used, None)
        else:
            return self.add_up(level, [self._streamed(level, used, each) for each in self.slices])
        return self.render("of_candidates", level=level, sums=sums)

    def _streamed(self, level: Level, used: Sql, slice: range | None) -> Sql:
        """One chain of hash joins, which stores nothing however many itemsets the baskets hold."""
        lines = Sql("narrowed")
        found = self._first_items(lines)
        for n in range(2, level.k + 1):
            found = self.job.db.render.sql.subquery(self._extend(level, n, found, lines))
        narrowed = self.render("narrowed", used=used, slice=slice)
        return self.render("list_sums", lines=narrowed, found=found, k=level.k, least=None if slice else self.least)

    def _stepwise(self, level: Level, used: Sql) -> Sql:
        """A row store's planner misjudges a long chain, so each level stores one more link of it."""
        owner, k = self.job.owner, level.k
        degrees = dict.fromkeys(["degree"] * self.holdings.fuzzy + ["weight"] * self.holdings.weighted, "double")
        if self._lines is None:
            narrowed = self.render("narrowed", used=used, slice=None)
            self._lines, _ = owner.work("narrowed", {"b": "integer", "item": "integer", **degrees}, narrowed)
            owner.index(self._lines, [Sql("b"), Sql("item")])
        owner.index(level.candidates, numbered("i", k))
        shorter: Ident | Sql = self._begun or self._first_items(self._lines)
        if k > 2:
            layout = {"b": "integer", **itemset_layout(k - 1), **degrees}
            shorter, _ = owner.work("begun", layout, self._extend(level, k - 1, shorter, self._lines))
            owner.index(shorter, [Sql("b")])
            if self._begun:
                owner.drop_work(self._begun)
            self._begun = shorter
        found = self.job.db.render.sql.subquery(self._extend(level, k, shorter, self._lines))
        return self.render("list_sums", lines=None, found=found, k=k, least=self.least)

    def _first_items(self, lines: Ident | Sql) -> Sql:
        return self.job.db.render.sql.subquery(self.render("first_items", lines=lines))

    def _extend(self, level: Level, n: int, shorter: Ident | Sql, lines: Ident | Sql) -> Sql:
        # Nearly every pair is a candidate, so pairs are looked up only once they are counted.
        candidates = level.candidates if level.k > 2 else None
        return self.render("extend", n=n, shorter=shorter, lines=lines, candidates=candidates)

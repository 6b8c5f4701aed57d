"""Counts from each basket's own items: the work grows with what the baskets hold, not with the candidates."""

from collections.abc import Sequence

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.merging import merge_equal_baskets
from sqlfuzzy.counting.method import Method
from sqlfuzzy.datasets.degrees import Holdings, slices
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.store.job import Job

# Costs, as in Method.cost: of an itemset in a basket, on a column store and on a row store.
STEP, INDEXED_STEP = 5, 20


class Lists(Method):
    """Extends a basket's itemsets by one of its items at a time, keeping those that begin a candidate."""

    name = "lists"

    def __init__(self, job: Job, holdings: Holdings, least: float, first: Level) -> None:
        super().__init__(job, holdings, least, first)
        self._lines: Ident | None = None
        self._begun: Ident | None = None
        self._length = 1  # of the itemsets in `_begun`

    def cost(self, level: Level, occurrences: Sequence[float]) -> float:
        extended = sum(occurrences[self._length - 1 :])
        step = INDEXED_STEP if self.job.db.dialect.needs_indexes else STEP
        return step * self.holdings.basket_count * extended * occurrences[0] / 2

    def totals(self, level: Level) -> Sql:
        if level.k == 2 and (merged := merge_equal_baskets(self.job, self.holdings, self.used(level))):
            self.holdings, self.slices = merged, slices(self.job, merged.basket_count, merged.size)
        dialect = self.job.db.dialect
        # A column store too gains by keeping each level's work for the next, while that takes little room.
        if dialect.needs_indexes or (level.k > 2 and self.is_small and not dialect.slow_statements):
            return self.of_candidates(level, self._stepwise(level))
        if len(self.slices) == 1:
            return self.of_candidates(level, self._streamed(level, None))
        return self.add_up(level, [self._streamed(level, each) for each in self.slices])

    def _streamed(self, level: Level, slice: range | None) -> Sql:
        """One chain of hash joins, which stores nothing however many itemsets the baskets hold."""
        subquery, k = self.job.db.render.sql.subquery, level.k
        if k == 2:
            lines = [subquery(self.render("narrowed", used=self.used(level), slice=slice))] * 2
        else:  # at each place, only the items that some candidate has there
            used = [self.render("used", table=level.candidates, columns=[i]) for i in numbered("i", k)]
            lines = [subquery(self.render("narrowed", used=each, slice=slice)) for each in used]
        if k == 2 and self.job.db.dialect.has_lists and not self.holdings.fuzzy and not self.holdings.weighted:
            found = subquery(self.render("pairs", lines=lines[0]))
        else:
            found = self._first_items(lines[0])
            for n in range(2, k + 1):
                found = subquery(self._extend(level, n, found, lines[n - 1]))
        return self.render("list_sums", found=found, k=k, least=None if slice else self.least)

    def _stepwise(self, level: Level) -> Sql:
        """Each level stores one more link of the chain, whose length a row store's planner would misjudge."""
        writer, k = self.job.writer, level.k
        degrees = dict.fromkeys(["degree"] * self.holdings.fuzzy + ["weight"] * self.holdings.weighted, "double")
        if self._lines is None or k == 3:  # far fewer items are in frequent pairs than are frequent
            narrowed = self.render("narrowed", used=self.used(level), slice=None)
            self._lines, _ = writer.work_table("narrowed", {"b": "integer", "item": "integer", **degrees}, narrowed)
            writer.index(self._lines, [Sql("b"), Sql("item")])
        if not self.has_every_pair(level):
            writer.index(level.candidates, numbered("i", k))
        shorter: Ident | Sql = self._begun or self._first_items(self._lines)
        for n in range(self._length + 1, k):
            layout = {"b": "integer", **itemset_layout(n), **degrees}
            shorter, _ = writer.work_table("begun", layout, self._extend(level, n, shorter, self._lines))
            writer.index(shorter, [Sql("b")])
            if self._begun:
                writer.drop(self._begun)
            self._begun, self._length = shorter, n
        found = self.job.db.render.sql.subquery(self._extend(level, k, shorter, self._lines))
        return self.render("list_sums", found=found, k=k, least=self.least)

    def _first_items(self, lines: Ident | Sql) -> Sql:
        return self.job.db.render.sql.subquery(self.render("first_items", lines=lines))

    def _extend(self, level: Level, n: int, shorter: Ident | Sql, lines: Ident | Sql) -> Sql:
        # Where most whole itemsets are candidates, it is quicker to look them up once they are counted.
        later = n == level.k and (n == 2 or 10 * level.candidate_count > self.holdings.size)
        return self.render("extend", n=n, shorter=shorter, lines=lines, candidates=None if later else level.candidates)

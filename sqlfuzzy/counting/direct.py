"""The reference plan: one sum of the t-norm for each candidate."""

from collections.abc import Sequence
from math import inf

from sqlfuzzy.counting.basket_plan import BasketPlan
from sqlfuzzy.counting.level import Level, itemset_layout, weight_layout
from sqlfuzzy.counting.plan import Plan
from sqlfuzzy.counting.task import TableTask
from sqlfuzzy.engines.database import Row
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item

STATEMENTS_PER_LEVEL = 3
PLANNING_PER_SUM = 1.5  # in `Costs.aggregate`
EFFORT_PER_ITEM = 0.8  # nothing is shared between candidates, so any t-norm but the product costs more with each item


class Direct(Plan[TableTask]):
    """Writes a SUM for each candidate, over a work table of the degrees."""

    name = "direct"
    task_type = TableTask
    _stored: Ident | None = None  # the degrees

    def cost(self, k: int, candidates: float) -> float:
        task, costs, rows = self.task, self.task.costs, self.task.rows.count
        if task.form.kind == "product":
            effort = 1 + (k - 2) * (1 - costs.arithmetic_share) / 2  # a row store shares no products
        else:
            effort = task.form.effort * k * EFFORT_PER_ITEM
        storing = 0 if self._stored else rows * len(task.items) * (costs.degree + costs.stored)
        each_candidate = PLANNING_PER_SUM * costs.aggregate + rows * effort * costs.value
        return STATEMENTS_PER_LEVEL * costs.statement + storing + candidates * each_candidate

    def totals(self, level: Level) -> Sql:
        task, db = self.task, self.task.db
        batch_size = db.dialect.max_aggregates
        if len(task.items) >= db.dialect.max_columns:  # each statement then works out the degrees that it needs
            batch_size = min(batch_size, db.dialect.max_columns // level.k)
        elif not self._stored:
            layout = {f"d{item.item}": "double" for item in task.items}
            layout |= weight_layout(task.rows.weighted)
            self._stored, _ = task.writer.work_table("degrees", layout, self._degrees(task.items))
        candidates = db.query("counting/candidates", level=level)
        statements = [self._statement(batch) for batch in chunks(candidates, batch_size)]
        sums = [total for [row] in db.fetch_all(statements) for total in row]
        counted, _ = task.writer.work_table("totals", itemset_layout(level.k, o="integer", total="double"))
        with db.step(None):
            db.insert(counted, [(*candidate, float(total)) for candidate, total in zip(candidates, sums, strict=True)])
        return db.render("engines/statements/all_rows", relation=counted)

    def _statement(self, candidates: Sequence[Row]) -> Sql:
        """Returns a SELECT of one row, with the sum of each candidate."""
        task, render = self.task, self.task.db.render
        itemsets = [candidate[:-1] for candidate in candidates]
        degrees: Ident | Sql | None = self._stored
        if degrees is None:
            used = sorted({n for itemset in itemsets for n in itemset})
            degrees = render.sql.subquery(self._degrees([task.table.items[n - 1] for n in used]))
        context = {"norm": task.job.tnorm, "weighted": task.rows.weighted}
        return render("counting/direct", degrees=degrees, itemsets=itemsets, **context)

    def _degrees(self, items: list[Item]) -> Sql:
        return self.task.db.render("datasets/degrees", rows=self.task.rows, items=items)


class BasketDirect(BasketPlan):
    """Joins each candidate to the lines of its items."""

    name = "direct"
    chosen_by_auto = False

    def cost(self, k: int, candidates: float) -> float:
        return inf

    def totals(self, level: Level) -> Sql:
        if level.k == 2:
            self.task.writer.index(self.holdings.table, [Sql("item"), Sql("b")])
        return self.render("direct", level=level)

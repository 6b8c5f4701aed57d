"""The reference plan: one SUM of the t-norm for each candidate, over the materialized degrees."""

from functools import cached_property

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks


class Direct:
    name = "direct"

    def __init__(self, task: Task) -> None:
        self.task, self.job, self.table, self.items = task, task.job, task.table, task.items

    def can_count(self, k: int) -> bool:
        return True

    def cost(self, k: int, candidates: float) -> float:
        costs, rows, kind = self.task.costs, self.table.rows.count, self.task.form.kind
        # Nothing is shared between candidates, so all but the product cost more with each item.
        value = costs.value * (1 if kind == "product" else self.task.traits.effort * k * 0.8)
        storing = 0 if "_degrees" in vars(self) else rows * len(self.items) * (costs.degree + costs.stored)
        return 3 * costs.statement + storing + candidates * (1.5 * costs.aggregate + rows * value)

    def totals(self, level: Level) -> Sql:
        db, rows = self.job.db, self.table.rows
        candidates = db.query("counting/candidates", level=level)
        size = min(db.dialect.max_aggregates, db.dialect.max_columns // level.k if self._degrees is None else 10**6)
        statements = []
        for batch in chunks(candidates, size):
            itemsets = [candidate[:-1] for candidate in batch]
            degrees: Ident | Sql | None = self._degrees
            if degrees is None:
                used = [self.table.items[n - 1] for n in sorted({n for itemset in itemsets for n in itemset})]
                degrees = db.render.sql.subquery(db.render("datasets/degrees", rows=rows, items=used))
            context = {"degrees": degrees, "itemsets": itemsets, "norm": self.job.tnorm, "weighted": rows.weighted}
            statements.append(db.render("counting/direct", **context))
        sums = [total for [row] in db.fetch_all(statements) for total in row]
        counted, _ = self.job.writer.work_table("totals", itemset_layout(level.k, o="integer", total="double"))
        with db.step(None):
            db.insert(counted, [(*candidate, float(total)) for candidate, total in zip(candidates, sums, strict=True)])
        return db.render("engines/statements/all_rows", relation=counted)

    @cached_property
    def _degrees(self) -> Ident | None:
        """None where the items are too many for one table: each statement then works out the degrees it needs."""
        db, rows = self.job.db, self.table.rows
        if len(self.items) >= db.dialect.max_columns:
            return None
        layout = dict.fromkeys([*(f"d{item.item}" for item in self.items), *["weight"] * rows.weighted], "double")
        return self.job.writer.work_table(
            "degrees", layout, db.render("datasets/degrees", rows=rows, items=self.items)
        )[0]

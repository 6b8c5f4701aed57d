"""What the cube and layers plans share: one pass over the rows gives the sum of every itemset up to some length."""

from abc import abstractmethod
from functools import cached_property

from sqlfuzzy.counting.fold import Budget, fold
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.plan import Plan
from sqlfuzzy.counting.slots import MAX_BITS, Column, lay_out
from sqlfuzzy.counting.task import TableTask
from sqlfuzzy.engines.render import Ident, Sql


class MultiLevelPlan(Plan[TableTask]):
    """A plan that builds a cube. Its cost for level k covers all the levels up to k, whatever their candidates."""

    task_type = TableTask

    def __init__(self, task: TableTask) -> None:
        super().__init__(task)
        self.columns = lay_out(task)
        self.fuzzy = [column for column in self.columns if not column.is_crisp]
        self.slots = [slot for column in self.fuzzy for slot in column.slots]
        # Folding the most varied first makes rows merge soonest.
        self.crisp = sorted((column for column in self.columns if column.is_crisp), key=lambda column: -column.cells)
        self.depth = 0  # the length of the longest itemsets in the cube
        self._cube: Ident | None = None

    def can_count(self, k: int) -> bool:
        return hasattr(self.task.db.render.sql, "bit_and") and sum(each.width for each in self.columns) <= MAX_BITS

    def min_cost(self, depth: int) -> float:
        """Returns a lower bound of `cost` that is quick to work out."""
        return 0.0

    @abstractmethod
    def _forecast(self, depth: int) -> list[float]:
        """Estimates the rows that the scan writes, and then those of each step of the fold."""

    @abstractmethod
    def _scan(self, depth: int, budget: Budget) -> tuple[Ident, int, list[Column]]:
        """Returns the table to fold, its number of rows, and the columns to fold it by."""

    def build(self, depth: int, budget: Budget) -> None:
        """Builds the cube. Raises OverBudgetError, and leaves no table, as soon as it proves to cost too much."""
        if self._cube:
            self.task.writer.drop(self._cube)
        scanned, rows, columns = self._scan(depth, budget)
        self._cube = fold(self.task, scanned, rows, columns, depth, self._forecast(depth), budget)
        self.depth = depth
        self.task.writer.index(self._cube, [Sql("code")])

    def totals(self, level: Level) -> Sql:
        noise = self.task.noise if any(column.rest for column in self.columns) else None
        return self.task.db.render("counting/cube/totals", level=level, cube=self._cube, codes=self._codes, noise=noise)

    @cached_property
    def _codes(self) -> Ident:
        """A table of each item's codes."""
        codes, _ = self.task.writer.work_table("codes", {"item": "integer", "code": "bigint", "factor": "integer"})
        self.task.db.insert(codes, [row for column in self.columns for row in column.codes()])
        self.task.writer.index(codes, [Sql("item")])
        return codes

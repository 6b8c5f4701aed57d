"""What the cube and layers plans share: one pass over the rows gives the sum of every itemset up to some length."""

from abc import ABC, abstractmethod
from functools import cached_property

from sqlfuzzy.counting.fold import fold
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.slots import MAX_BITS, Column, lay_out
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Ident, Sql


class AllAtOnce(ABC):
    name: str

    def __init__(self, task: Task) -> None:
        self.task, self.columns = task, lay_out(task)
        self.fuzzy = [column for column in self.columns if not column.is_crisp]
        self.slots = [slot for column in self.fuzzy for slot in column.slots]
        # Folding the most varied first makes rows merge soonest.
        self.crisp = sorted((column for column in self.columns if column.is_crisp), key=lambda column: -column.cells)
        self.depth = 0  # the longest itemsets in the cube
        self._cube: Ident | None = None

    def can_count(self, depth: int) -> bool:
        return hasattr(self.task.db.render.sql, "bit_and") and sum(each.width for each in self.columns) <= MAX_BITS

    def least_cost(self, depth: int) -> float:
        """A bound that is quick to work out."""
        return 0.0

    @abstractmethod
    def cost(self, depth: int) -> float: ...

    @abstractmethod
    def _scan(self, depth: int) -> tuple[Ident, list[Column]]:
        """The rows to fold, and the columns to fold them by."""

    def build(self, depth: int) -> None:
        if self._cube:
            self.task.writer.drop(self._cube)
        self._cube, self.depth = fold(self.task, *self._scan(depth), depth), depth
        self.task.writer.index(self._cube, [Sql("code")])

    def totals(self, level: Level) -> Sql:
        return self.task.db.render("counting/cube/totals", level=level, cube=self._cube, codes=self._codes)

    @cached_property
    def _codes(self) -> Ident:
        codes, _ = self.task.writer.work_table("codes", {"item": "integer", "code": "bigint", "factor": "integer"})
        self.task.db.insert(codes, [row for column in self.columns for row in column.codes()])
        self.task.writer.index(codes, [Sql("item")])
        return codes

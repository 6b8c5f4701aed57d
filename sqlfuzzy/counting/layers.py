"""The layers plan, for the t-norm min."""

from sqlfuzzy.counting.fold import CUBE_LAYOUT, Budget, combinations, distinct, fold_cost, fold_forecast
from sqlfuzzy.counting.multilevel import MultiLevelPlan
from sqlfuzzy.counting.slots import Column
from sqlfuzzy.engines.render import Ident

MAX_ITEMS_IN_A_SLOT = 63  # the template packs an item's number into 6 bits
# In `Costs.merged`:
CUTTING_A_LAYER = 3.5
STORING_A_LAYER = 2


class Layers(MultiLevelPlan):
    """Cuts each row into crisp layers at its degrees, and folds every column."""

    name = "layers"

    def can_count(self, k: int) -> bool:
        fits = bool(self.slots) and all(len(slot.items) <= MAX_ITEMS_IN_A_SLOT for slot in self.slots)
        return self.task.form.kind == "min" and self.task.db.dialect.has_lists and fits and super().can_count(k)

    def cost(self, k: int, candidates: float) -> float:
        costs, forecast = self.task.costs, self._forecast(k)
        merges = self._layer_count * CUTTING_A_LAYER + forecast[0] * STORING_A_LAYER
        # The scan is one statement, but takes as long to plan as one for each slot.
        return len(self.slots) * costs.statement + merges * costs.merged + fold_cost(self.task, forecast)

    @property
    def _layer_count(self) -> int:
        return self.task.rows.count * (len(self.slots) + 1)

    def _forecast(self, depth: int) -> list[float]:
        # A layer has one term of a fuzzy column, or two neighbours.
        columns = [(column, column.item_count + column.cells) for column in self.fuzzy]
        columns += [(column, column.cells) for column in self.crisp]
        rows = distinct(self._layer_count, combinations(states for _, states in columns))
        return fold_forecast(self.task, [rows] + [0.0] * depth, [1.0] + [0.0] * depth, columns)

    def _scan(self, depth: int, budget: Budget) -> tuple[Ident, int, list[Column]]:
        task = self.task
        select = task.db.render("counting/cube/layers", rows=task.rows, columns=self.columns, slots=self.slots)
        cube, rows = task.writer.work_table("cube", CUBE_LAYOUT, select)
        return cube, rows, self.fuzzy + self.crisp

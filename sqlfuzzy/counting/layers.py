"""The layers plan, for min: cut each row into crisp layers at its degrees, and fold every column."""

from sqlfuzzy.counting.at_once import AllAtOnce
from sqlfuzzy.counting.fold import CUBE_LAYOUT, combinations, distinct, fold_cost
from sqlfuzzy.counting.slots import Column
from sqlfuzzy.engines.render import Ident

MAX_ITEMS_IN_A_SLOT = 63  # the template packs an item's number into 6 bits


class Layers(AllAtOnce):
    name = "layers"

    def can_count(self, depth: int) -> bool:
        fits = bool(self.slots) and all(len(slot.items) <= MAX_ITEMS_IN_A_SLOT for slot in self.slots)
        return self.task.form.kind == "min" and self.task.db.dialect.has_lists and fits and super().can_count(depth)

    def cost(self, depth: int) -> float:
        task, costs = self.task, self.task.costs
        # A layer has one term of a column, or two neighbours.
        columns = [(column, column.item_count + column.cells) for column in self.fuzzy]
        columns += [(column, column.cells) for column in self.crisp]
        layers = task.rows.count * (len(self.slots) + 1)
        rows = distinct(layers, combinations(states for _, states in columns))
        scan = len(self.slots) * costs.statement + layers * 3.5 * costs.merged + rows * 2 * costs.merged
        return scan + fold_cost(task, [rows] + [0.0] * depth, [1.0] + [0.0] * depth, columns)

    def _scan(self, depth: int) -> tuple[Ident, list[Column]]:
        task = self.task
        context = {"form": task.form, "rows": task.rows, "columns": self.columns, "slots": self.slots}
        cube, _ = task.writer.work_table("cube", CUBE_LAYOUT, task.db.render("counting/cube/layers", **context))
        return cube, self.fuzzy + self.crisp

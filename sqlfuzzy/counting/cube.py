"""The cube plan: group the rows by their cells, sum the t-norm over each set of fuzzy slots, fold the crisp columns."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from sqlfuzzy.counting.at_once import AllAtOnce
from sqlfuzzy.counting.batches import Batch, Moment, batches, joined
from sqlfuzzy.counting.fold import CUBE_LAYOUT, combinations, distinct, fold_cost, with_column
from sqlfuzzy.counting.slots import Column
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.chunks import chunks

MAX_MOMENTS = 30_000


class Cube(AllAtOnce):
    name = "cube"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._batches: dict[int, list[Batch]] = {}  # by depth

    def can_count(self, depth: int) -> bool:
        return super().can_count(depth) and sum(self._moments(depth)) <= MAX_MOMENTS

    def least_cost(self, depth: int) -> float:
        task = self.task
        each = task.costs.aggregate + task.rows.count * task.costs.value / 4
        return sum(self._moments(depth)) * each * min(task.traits.effort, 2)

    def cost(self, depth: int) -> float:
        task, count = self.task, self.task.rows.count
        itemsets = _by_size(depth, [column.item_count for column in self.fuzzy])
        above_zero = _by_size(depth, [sum(slot.density for slot in column.slots) for column in self.fuzzy])
        crisp_cells = combinations(column.cells for column in self.crisp)
        rows = [distinct(n * count, kinds * crisp_cells) for n, kinds in zip(above_zero, itemsets, strict=True)]
        rows[depth] = min(rows[depth], itemsets[depth])
        folding = fold_cost(task, rows, itemsets, [(column, column.cells) for column in self.crisp])
        return self._scan_cost(self._batched(depth)) + folding

    def _scan(self, depth: int) -> tuple[Ident, list[Column]]:
        task, batched = self.task, self._batched(depth)
        db, size = task.db, task.db.dialect.max_aggregates
        select = db.render(
            "counting/cube/cells", form=task.form, rows=task.rows, columns=self.columns, slots=self.slots
        )
        cells: Ident | Sql = db.render.sql.subquery(select)
        if self._stores_cells(batched):
            layout = {"cell": "bigint"} | {str(slot.name): "double" for slot in self.slots}
            cells, _ = task.writer.work_table(
                "cells", layout | {"weight": "double"} if task.rows.weighted else layout, select
            )
        cube, _ = task.writer.work_table("cube", CUBE_LAYOUT)
        db.execute_all(
            [
                self._statement(moments, batch.lead, cells, cube, depth)
                for batch in sorted(batched, key=lambda batch: -batch.cost)
                for moments in chunks(batch.moments, size)
            ]
        )
        if isinstance(cells, Ident):
            task.writer.drop(cells)
        return cube, self.crisp

    def _statement(self, moments: Sequence[Moment], lead: Moment, cells: Ident | Sql, cube: Ident, depth: int) -> Sql:
        crisp = sum(column.mask for column in self.crisp)
        masks = [sum(slot.mask for slot in moment) + crisp * (len(moment) < depth) for moment in moments]
        # A moment merges its two halves, which many others share.
        shared: dict[tuple[Sql, ...], Sql] = {}

        def half(slots: Moment) -> Sql:
            names = tuple(slot.name for slot in slots)
            return names[0] if len(names) == 1 else shared.setdefault(names, numbered("p", [len(shared)])[0])

        halves = [(moment[: -(-len(moment) // 2)], moment[-(-len(moment) // 2) :]) for moment in moments]
        return self.task.db.render(
            "counting/cube/moments",
            form=self.task.form,
            weighted=self.task.rows.weighted,
            cells=cells,
            cube=cube,
            slots=dict.fromkeys(slot.name for moment in moments for slot in moment),
            lead=[slot.name for slot in lead],
            moments=[[half(slots) for slots in both if slots] for both in halves],
            shared=shared,
            sizes=[len(moment) for moment in moments],
            masks=masks,
            mask=reduce(or_, masks),
        )

    def _batched(self, depth: int) -> list[Batch]:
        if depth not in self._batches:
            options = [batches(self.task, self.fuzzy, self.crisp, depth)]
            if sum(self._moments(depth)) <= self.task.db.dialect.max_aggregates:
                options.append([joined(self.task, options[0])])
            self._batches[depth] = min(options, key=self._scan_cost)
        return self._batches[depth]

    def _stores_cells(self, batched: Sequence[Batch]) -> bool:
        # A row store would work each degree out again wherever it is used.
        dialect = self.task.db.dialect
        return dialect.needs_indexes or len(batched) > 1 or len(batched[0].moments) > dialect.max_aggregates

    def _scan_cost(self, batched: Sequence[Batch]) -> float:
        costs, rows = self.task.costs, self.task.rows.count
        degrees = rows * sum(column.item_count for column in self.columns) * costs.degree
        storing = 2 * costs.statement + rows * (len(self.slots) + 1) * costs.stored
        return degrees + storing * self._stores_cells(batched) + sum(batch.cost for batch in batched)

    def _moments(self, depth: int) -> list[float]:
        return _by_size(depth, [len(column.slots) for column in self.fuzzy])


def _by_size(depth: int, choices: Sequence[float]) -> list[float]:
    """How many sets of each size take at most one of each column's choices."""
    return reduce(with_column, choices, [1.0] + [0.0] * depth)

"""The cube plan: group the rows by their cells, sum the t-norm over each set of fuzzy slots, fold the crisp columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations as subsets
from itertools import product
from operator import or_

from sqlfuzzy.mining.plans.at_once import AllAtOnce
from sqlfuzzy.mining.plans.fold import CUBE_LAYOUT, combinations, distinct, fold_cost, with_column
from sqlfuzzy.mining.plans.prices import EFFORT
from sqlfuzzy.mining.plans.slots import Column, Slot
from sqlfuzzy.render import Ident, Sql, numbered

MOST_MOMENTS = 30_000
# With this many SUMs in a statement each takes twice as long, for want of cache.
CROWDED = 600

Moment = tuple[Slot, ...]


@dataclass
class Batch:
    """The sets of columns whose moments one statement sums."""

    sets: list[tuple[Column, ...]]
    grouped_by: frozenset[Column]
    sums: int

    def __add__(self, other: "Batch") -> "Batch":
        return Batch(self.sets + other.sets, self.grouped_by | other.grouped_by, self.sums + other.sums)

    def moments(self) -> list[Moment]:
        return [moment for columns in self.sets for moment in product(*(column.slots for column in columns))]


class Cube(AllAtOnce):
    name = "cube"

    def can_count(self, depth: int) -> bool:
        return super().can_count(depth) and sum(self._by_size(depth, [len(c.slots) for c in self.fuzzy])) <= MOST_MOMENTS

    def cost(self, depth: int) -> float:
        task, count = self.task, self.task.rows.count
        moments = self._by_size(depth, [len(column.slots) for column in self.fuzzy])
        itemsets = self._by_size(depth, [column.item_count for column in self.fuzzy])
        crisp_cells = combinations(column.cells for column in self.crisp)
        rows = [distinct(n * count, kinds * crisp_cells) for n, kinds in zip(moments, itemsets, strict=True)]
        rows[depth] = min(rows[depth], itemsets[depth])
        folding = fold_cost(task, rows, itemsets, [(column, column.cells) for column in self.crisp])
        return self._scan_cost(self._batches(depth)) + folding

    def _scan(self, depth: int) -> tuple[Ident, list[Column]]:
        task, batches = self.task, self._batches(depth)
        db, size = task.db, task.db.dialect.most_aggregates
        select = db.render("plans/cube/cells", form=task.form, rows=task.rows, columns=self.columns, slots=self.slots)
        cells: Ident | Sql = db.render.sql.subquery(select)
        if self._stores_cells(batches):
            layout = {"cell": "bigint"} | {str(slot.name): "double" for slot in self.slots}
            cells, _ = task.owner.work("cells", layout | {"weight": "double"} if task.rows.weighted else layout, select)
        cube, _ = task.owner.work("cube", CUBE_LAYOUT)
        db.execute_all(
            [
                self._statement(moments[start : start + size], cells, cube, depth)
                for moments in map(Batch.moments, batches)
                for start in range(0, len(moments), size)
            ]
        )
        if isinstance(cells, Ident):
            task.owner.drop_work(cells)
        return cube, self.crisp

    def _statement(self, moments: Sequence[Moment], cells: Ident | Sql, cube: Ident, depth: int) -> Sql:
        crisp = sum(column.mask for column in self.crisp)
        masks = [sum(slot.mask for slot in moment) + crisp * (len(moment) < depth) for moment in moments]
        # Moments that differ only in their last slot share the t-norm of the others.
        shared: dict[tuple[Sql, ...], Sql] = {}
        operands = []
        for names in ([slot.name for slot in moment] for moment in moments):
            if len(names) > 2:
                names[:-1] = [shared.setdefault(tuple(names[:-1]), numbered("p", [len(shared)])[0])]
            operands.append(names)
        return self.task.db.render(
            "plans/cube/moments",
            form=self.task.form,
            weighted=self.task.rows.weighted,
            cells=cells,
            cube=cube,
            slots=dict.fromkeys(slot.name for moment in moments for slot in moment),
            shared=shared,
            moments=operands,
            sizes=[len(moment) for moment in moments],
            masks=masks,
            mask=reduce(or_, masks),
        )

    def _batches(self, depth: int) -> list[Batch]:
        """More statements read the rows more often, but each has fewer groups."""
        batches: list[Batch] = []
        last_cost = 0.0
        for single in self._singles(depth):
            cost = self._batch_cost(single)
            if batches and (joint := batches[-1] + single).sums <= self.task.db.dialect.most_aggregates:
                joint_cost = self._batch_cost(joint)
                if joint_cost <= last_cost + cost:
                    batches[-1], last_cost = joint, joint_cost
                    continue
            batches.append(single)
            last_cost = cost
        if sum(batch.sums for batch in batches) > self.task.db.dialect.most_aggregates:
            return batches
        return min(batches, [sum(batches[1:], batches[0])], key=self._scan_cost)

    def _singles(self, depth: int) -> Iterator[Batch]:
        for size in range(depth + 1):
            for columns in subsets(self.fuzzy, size):
                grouped_by = frozenset([*columns, *(self.crisp if size < depth else ())])
                yield Batch([columns], grouped_by, math.prod(len(column.slots) for column in columns))

    def _stores_cells(self, batches: Sequence[Batch]) -> bool:
        # A row store would work each degree out again wherever it is used.
        dialect = self.task.db.dialect
        return dialect.needs_indexes or len(batches) > 1 or batches[0].sums > dialect.most_aggregates

    def _scan_cost(self, batches: Sequence[Batch]) -> float:
        prices = self.task.prices
        each_row = sum(column.item_count for column in self.columns) * prices.degree
        storing = prices.statement * 2 + self.task.rows.count * (len(self.slots) + 1) * prices.stored
        summing = sum(map(self._batch_cost, batches))
        return self.task.rows.count * each_row + storing * self._stores_cells(batches) + summing

    def _batch_cost(self, batch: Batch) -> float:
        prices, rows = self.task.prices, self.task.rows.count
        groups = distinct(rows, combinations(column.cells for column in batch.grouped_by))
        value = prices.value * (EFFORT[self.task.form.kind] + batch.sums / CROWDED)
        each_sum = prices.aggregate + rows * value + groups * prices.merged
        return prices.statement + rows * prices.scanned + groups * prices.merged + batch.sums * each_sum

    @staticmethod
    def _by_size(depth: int, choices: Sequence[float]) -> list[float]:
        return reduce(with_column, choices, [1.0] + [0.0] * depth)

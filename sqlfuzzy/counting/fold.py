"""The fold: from crisp rows with weights to the sum of every itemset, one column at a time."""

import math
from collections.abc import Iterable, Sequence

from sqlfuzzy.counting.slots import MAX_BITS, Column
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Ident

CUBE_LAYOUT = {"code": "bigint", "taken": "integer", "total": "double"}
BITS_IN_A_PART = 6
# Real columns are related, so fewer of their combinations occur than could.
RELATEDNESS = 0.87


def fold(task: Task, cube: Ident, columns: Sequence[Column], depth: int) -> Ident:
    everything = (1 << MAX_BITS) - 1
    for at, column in enumerate(columns):
        done = everything - sum(each.mask for each in columns[at:])
        parts = _parts(columns[at + 1 :])
        context = {"column": column, "done": done, "everything": everything, "parts": parts if len(parts) > 1 else []}
        select = task.db.render("counting/cube/fold", form=task.form, cube=cube, depth=depth, **context)
        unfolded, (cube, _) = cube, task.writer.work_table("cube", CUBE_LAYOUT, select)
        task.writer.drop(unfolded)
    return cube


def _parts(columns: Sequence[Column]) -> list[int]:
    """The masks of runs of columns that have a few bits in all."""
    parts: list[int] = []
    for column in reversed(columns):
        if not parts or parts[-1].bit_count() + column.width > BITS_IN_A_PART:
            parts.append(0)
        parts[-1] += column.mask
    return parts


def fold_cost(task: Task, rows: list[float], itemsets: list[float], columns: Sequence[tuple[Column, float]]) -> float:
    """`rows` and `itemsets` count those in the cube by the items taken. Each column comes with its states."""
    depth, written = len(rows) - 1, 0.0
    for at, (column, _) in enumerate(columns):
        held = sum(task.support(item) for slot in column.slots for item in slot.items)
        rows, itemsets = with_column(rows, held), with_column(itemsets, column.item_count)
        later = [states for _, states in columns[at + 1 :]]
        room = [combinations(later)] * (depth - 1) + [1 + 2.5 * sum(later), 1]
        written += sum(distinct(n, kinds * each) for n, kinds, each in zip(rows, itemsets, room, strict=True))
    return 2 * len(columns) * task.costs.statement + 3.2 * written * task.costs.merged


def with_column(by_size: Sequence[float], choices: float) -> list[float]:
    """Counts of sets by their size, once each may take one of some more choices."""
    return [n + choices * smaller for n, smaller in zip(by_size, [0, *by_size], strict=False)]


def combinations(states: Iterable[float]) -> float:
    return float(math.prod(states) ** RELATEDNESS)


def distinct(rows: float, kinds: float) -> float:
    """About how many of so many kinds turn up in so many rows."""
    return rows * kinds / (rows + kinds) if rows else 0.0

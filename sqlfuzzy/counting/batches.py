"""Shares the cube's moments out among statements.

More statements read the rows more often. But each has fewer groups, and skips the rows where its first slots give 0.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations as subsets
from itertools import product

from sqlfuzzy.counting.fold import combinations, distinct
from sqlfuzzy.counting.slots import Column, Slot
from sqlfuzzy.counting.task import TableTask
from sqlfuzzy.model.chunks import chunks

# With this many plain SUMs in a statement each takes twice as long, for want of cache.
CROWDED = 500
MAX_LEAD = 2  # slots

Moment = tuple[Slot, ...]


@dataclass
class Batch:
    """The moments of one statement."""

    moments: list[Moment]
    grouped_by: frozenset[Column]
    lead: Moment  # the slots that all its moments start with
    cost: float  # seconds


def ways_to_batch(task: TableTask, fuzzy: Sequence[Column], crisp: Sequence[Column], depth: int) -> list[list[Batch]]:
    """Returns a few ways to put every moment of up to `depth` slots in batches."""
    by_lead = [batch for alike in _by_lead(task, fuzzy, crisp, depth) for batch in _merged(task, alike)]
    ways = [_merged(task, by_lead)]
    if sum(len(batch.moments) for batch in by_lead) <= task.db.dialect.max_aggregates:
        ways.append([_joined(task, by_lead)])
    if crisp and len(fuzzy) > depth:
        shorter = [moment for batch in by_lead for moment in batch.moments if len(moment) < depth]
        full = [batch for batch in by_lead if len(batch.moments[0]) == depth]
        ways.append([*_by_block(task, fuzzy, crisp, depth, shorter), *_merged(task, full)])
    return ways


def _by_block(
    task: TableTask, fuzzy: Sequence[Column], crisp: Sequence[Column], depth: int, moments: Sequence[Moment]
) -> Iterator[Batch]:
    """Yields batches of moments of fewer than `depth` slots, which the crisp columns give many groups.

    Of `depth` blocks of columns, such a moment misses one. So each batch can leave a block out of its GROUP BY.
    """
    for at in range(depth):
        block = fuzzy[at::depth]
        slots = {slot for column in block for slot in column.slots}
        missing_it = [moment for moment in moments if slots.isdisjoint(moment)]
        moments = [moment for moment in moments if not slots.isdisjoint(moment)]
        for some in chunks(missing_it, task.db.dialect.max_aggregates):
            yield _batch(task, list(some), frozenset([*fuzzy, *crisp]).difference(block), ())


def _joined(task: TableTask, parts: Sequence[Batch]) -> Batch:
    """Returns one batch with the moments of several."""
    lead = parts[0].lead
    while any(part.lead[: len(lead)] != lead for part in parts):
        lead = lead[:-1]
    moments = [moment for part in parts for moment in part.moments]
    return _batch(task, moments, frozenset().union(*(part.grouped_by for part in parts)), lead)


def _by_lead(task: TableTask, fuzzy: Sequence[Column], crisp: Sequence[Column], depth: int) -> Iterator[list[Batch]]:
    """Yields, for each lead, a batch for each set of columns that can follow it."""
    for size in range(depth + 1):
        leading = max(0, min(MAX_LEAD, size - 1))
        others = crisp if size < depth else ()
        for first in subsets(fuzzy, leading):
            later = fuzzy[fuzzy.index(first[-1]) + 1 :] if first else fuzzy
            for lead in product(*(column.slots for column in first)):
                yield [
                    _batch(
                        task,
                        [lead + slots for slots in product(*(column.slots for column in rest))],
                        frozenset([*first, *rest, *others]),
                        lead,
                    )
                    for rest in subsets(later, size - leading)
                ]


def _merged(task: TableTask, parts: Iterable[Batch]) -> list[Batch]:
    """Joins neighbours wherever that saves time."""
    merged: list[Batch] = []
    for part in parts:
        if merged and len(merged[-1].moments) + len(part.moments) <= task.db.dialect.max_aggregates:
            both = _joined(task, [merged[-1], part])
            if both.cost <= merged[-1].cost + part.cost:
                merged[-1] = both
                continue
        merged.append(part)
    return merged


def _batch(task: TableTask, moments: list[Moment], grouped_by: frozenset[Column], lead: Moment) -> Batch:
    """Returns a batch with its cost."""
    costs, form, sums = task.costs, task.form, len(moments)
    kept = task.rows.count * math.prod(slot.density for slot in lead) * (form.positive_share if len(lead) > 1 else 1)
    groups = distinct(kept, combinations(column.cells for column in grouped_by))
    value = costs.value * form.effort * (1 + sums * form.sum_size * costs.arithmetic_share / CROWDED)
    each_sum = costs.aggregate * form.sum_size + kept * value + groups * costs.merged
    cost = costs.statement + task.rows.count * costs.scanned + groups * costs.merged + sums * each_sum
    return Batch(moments, grouped_by, lead, cost)

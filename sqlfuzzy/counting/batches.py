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


def batches(task: TableTask, fuzzy: Sequence[Column], crisp: Sequence[Column], depth: int) -> list[Batch]:
    """Returns every moment of up to `depth` slots, in batches."""
    return _merged(task, (batch for alike in _by_lead(task, fuzzy, crisp, depth) for batch in _merged(task, alike)))


def joined(task: TableTask, parts: Sequence[Batch]) -> Batch:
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
            both = joined(task, [merged[-1], part])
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

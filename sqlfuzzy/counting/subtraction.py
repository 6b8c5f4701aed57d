"""Counts pairs by subtraction, in tables that are too wide for a cube.

Under the product, where low + medium + high = 1, Σ x·medium = Σ x − Σ x·low − Σ x·high. So of the nine pairs of two
such columns, a plan need count only four.
"""

from collections import Counter
from dataclasses import replace
from math import comb

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.plan import Plan
from sqlfuzzy.counting.slots import lay_out
from sqlfuzzy.counting.task import TableTask
from sqlfuzzy.engines.render import Sql, numbered

MIN_SECONDS = 0.2  # a quicker level is not worth the added statements
ONE = 0  # stands for the constant 1, in the place of an item


def subtracted_items(plan: Plan[TableTask], level: Level) -> dict[int, list[int]]:
    """Returns the items whose pairs are better not counted, each with the items that complete it to 1."""
    task = plan.task
    if level.k != 2 or plan.cost(2, level.candidate_count) < MIN_SECONDS:
        return {}
    within_columns = sum(comb(size, 2) for size in Counter(item.o for item in task.items).values())
    if level.candidate_count < comb(len(task.items), 2) - within_columns:
        return {}  # some of the pairs to subtract would not be counted
    frequent = {item.item for item in task.items}
    found = {}
    for column in lay_out(task):
        others = [item.item for item in column.slots[0].items]
        if column.rest and not column.slots[0].missing and frequent.issuperset([column.rest.item, *others]):
            found[column.rest.item] = others
    return found


def totals_by_subtraction(plan: Plan[TableTask], level: Level, subtracted: dict[int, list[int]]) -> Sql:
    """Returns the totals of level 2, of which the plan counts only the pairs that have no subtracted item."""
    task = plan.task
    db, writer = task.db, task.writer
    select = db.render("counting/subtraction/counted", level=level, subtracted=subtracted)
    counted, count = writer.work_table("counted", itemset_layout(2, o="integer"), select)
    totals = plan.totals(replace(level, candidates=counted, candidate_count=count))
    select = db.render("counting/without_o", select=totals, k=2)
    sums, _ = writer.work_table("pair_sums", itemset_layout(2, total="double"), select)
    singles = {item.item: task.table.sums[item.item] for item in task.items if item.item not in subtracted}
    with_one = [row for item, total in singles.items() for row in ((ONE, item, total), (item, ONE, total))]
    db.insert(sums, [(ONE, ONE, task.table.total), *with_one])
    writer.index(sums, numbered("i", 2))

    signed = [(item, item, 1) for item in singles] + [(item, ONE, 1) for item in subtracted]
    signed += [(item, other, -1) for item, others in subtracted.items() for other in others]
    parts, _ = writer.work_table("parts", {"item": "integer", "part": "integer", "factor": "integer"})
    db.insert(parts, signed)
    writer.index(parts, [Sql("item")])
    return db.render("counting/subtraction/totals", level=level, parts=parts, sums=sums, noise=task.noise)

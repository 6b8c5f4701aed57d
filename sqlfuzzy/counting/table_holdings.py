"""A table whose terms are all crisp, counted as baskets: each row holds the items that are true of it."""

from itertools import groupby

from sqlfuzzy.counting.basket_planner import BasketPlan, Holdings
from sqlfuzzy.counting.level import CountingPlan, Level
from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.job import Job


def as_baskets(job: Job, table: Table, min_support: float, first: Level, plan: str = "auto") -> CountingPlan:
    """`plan` is auto, or one of those for baskets."""
    db, rows, items = job.db, table.rows, table.frequent_items(min_support)
    if fuzzy := [item for item in items if not item.definition.is_crisp]:
        raise InputError(f"The {plan} plan needs crisp terms in a table, and '{fuzzy[0]}' is not. Use --plan auto.")
    layout = {"b": "integer", "item": "integer", **({"weight": "double"} if rows.weighted else {})}
    groups = _exclusive_groups(items)
    select = db.render("counting/baskets/table_holdings", rows=rows, groups=groups) if items else None
    with db.step("fuzzy materialization"):
        stored, size = job.writer.work_table("holdings", layout, select)
    return BasketPlan(
        job, Holdings(stored, size, rows.count, rows.total, False, rows.weighted), min_support, first, plan
    )


def _exclusive_groups(items: list[Item]) -> list[list[Item]]:
    """A column's categories exclude each other, so one CASE finds the one that a row has. Other terms may overlap."""
    groups: list[list[Item]] = []
    for _, of_column in groupby(items, key=lambda item: item.o):
        categories: list[Item] = []
        seen: set[object] = set()
        for item in of_column:
            term = item.definition
            if term.shape == "values" and not term.hedges and seen.isdisjoint(term.arguments):
                seen.update(term.arguments)
                categories.append(item)
            else:
                groups.append([item])
        groups += [categories] * bool(categories)
    return groups

"""The counting plans for tables, and the choice between them. docs/plans.md derives each."""

from typing import TYPE_CHECKING

from sqlfuzzy.errors import unknown
from sqlfuzzy.mining.data import CountingPlan, Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.plans.auto import AT_ONCE, BY_LEVEL, Auto, better_as_baskets
from sqlfuzzy.mining.plans.task import Task

if TYPE_CHECKING:
    from sqlfuzzy.mining.materialize import Table

PLANS = [plan.name for plan in BY_LEVEL] + [plan.name for plan in AT_ONCE]
CRISP_PLANS = ["masks", "lists", "bitmaps"]  # those of baskets


def check_plan(name: str) -> None:
    if name not in (known := ["auto", *PLANS, *CRISP_PLANS]):
        raise unknown("plan", name, known)


def choose_plan(job: Job, table: "Table", min_support: float, first: Level) -> CountingPlan:
    name, task = job.settings.plan, Task(job, table, min_support)
    if name in CRISP_PLANS or (name == "auto" and better_as_baskets(task)):
        from sqlfuzzy.baskets.tables import as_baskets

        return as_baskets(job, table, min_support, first, name)
    return Auto(task)

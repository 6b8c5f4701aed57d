"""The counting plans for tables, and the choice between them. docs/plans.md derives each."""

from sqlfuzzy.counting import basket_planner
from sqlfuzzy.counting.auto import AT_ONCE, BY_LEVEL, Auto, better_as_baskets
from sqlfuzzy.counting.level import CountingPlan, Level
from sqlfuzzy.counting.table_holdings import as_baskets
from sqlfuzzy.counting.task import Task
from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.model.errors import unknown
from sqlfuzzy.store.job import Job

PLANS = [plan.name for plan in BY_LEVEL] + [plan.name for plan in AT_ONCE]
CRISP_PLANS = ["masks", "lists", "bitmaps"]  # those of baskets


def check_plan(name: str, *, of_baskets: bool) -> None:
    if of_baskets:
        basket_planner.check_plan(name)
    elif name not in (known := ["auto", *PLANS, *CRISP_PLANS]):
        raise unknown("plan", name, known)


def Planner(job: Job, degrees: Table | Holdings, min_support: float, first: Level) -> CountingPlan:
    name = job.settings.plan
    if isinstance(degrees, Holdings):
        return basket_planner.BasketPlan(job, degrees, min_support, first, name)
    task = Task(job, degrees, min_support)
    if name in CRISP_PLANS or (name == "auto" and better_as_baskets(task)):
        return as_baskets(job, degrees, min_support, first, name)
    return Auto(task)

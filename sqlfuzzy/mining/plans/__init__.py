"""The counting plans for tables, and the choice between them. docs/plans.md derives each."""

from typing import TYPE_CHECKING

from sqlfuzzy.errors import unknown
from sqlfuzzy.mining.data import CountingPlan
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.plans.auto import AT_ONCE, BY_LEVEL, Auto
from sqlfuzzy.mining.plans.task import Task

if TYPE_CHECKING:
    from sqlfuzzy.mining.materialize import Table

PLANS = [plan.name for plan in BY_LEVEL] + [plan.name for plan in AT_ONCE]


def choose_plan(job: Job, table: "Table", min_support: float) -> CountingPlan:
    name = job.settings.plan
    if name != "auto" and name not in PLANS:
        raise unknown("plan", name, ["auto", *PLANS])
    return Auto(Task(job, table, min_support), PLANS if name == "auto" else [name])

"""The counting plans for tables, and the choice between them."""

from typing import TYPE_CHECKING

from sqlfuzzy.errors import unknown
from sqlfuzzy.mining.data import CountingPlan
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.plans.direct import Direct

if TYPE_CHECKING:
    from sqlfuzzy.mining.materialize import Table

PLANS = {"direct": Direct}


def choose_plan(job: Job, table: "Table", min_support: float) -> CountingPlan:
    name = "direct" if job.settings.plan == "auto" else job.settings.plan
    if name not in PLANS:
        raise unknown("plan", name, ["auto", *PLANS])
    return PLANS[name](job, table, min_support)

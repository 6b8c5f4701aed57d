"""--top: the best rules by one measure, and the support that the search needs to find them."""

from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.rules import rule_layout
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model import names
from sqlfuzzy.model.manifest import Evidence
from sqlfuzzy.model.terms import with_tolerance
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import merit, stored_measures

# Going straight to the support that is sure to do could cost far more than a few searches on the way.
LARGEST_STEP = 8


def keep_top(job: Job, data: Materialized, search: Search, evidence: Evidence, rules: Sql) -> tuple[Sql, float | None]:
    """The best of these rules, and a lower support to search again with, if better ones may lie there."""
    db, settings = job.db, job.settings
    known = stored_measures(db.render, evidence)
    layout = rule_layout(evidence)
    score = merit(db.render, evidence, known, settings.by)
    select = db.render("mining/apriori/top", rules=rules, columns=layout, merit=score, limit=settings.top)
    top, count = job.writer.work_table("top", {**layout, "merit": "double"}, select)
    best = db.render("mining/apriori/top_rules", top=top, columns=layout)

    # No rule scores more than its support, times this, by these measures.
    scale = {"support": 1.0, "leverage": 1.0, "count": data.size.total}.get(names.find(settings.by, known) or "")
    if count < (settings.top or 0):
        needed = 0.0
    elif scale:
        needed = float(db.query("mining/apriori/top_least", top=top)[0][0]) / scale
    else:
        needed = search.min_support
    needed = max(needed, min(1 / data.size.rows, 0.001))
    if settings.min_support or settings.min_count or needed >= with_tolerance(search.min_support):
        return best, None
    return best, max(needed, search.min_support / LARGEST_STEP)
